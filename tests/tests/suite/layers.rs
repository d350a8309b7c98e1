//! Holds the tool's modules to their documented order. Unit tests may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use arena_tests::repository;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

/// A module's path from the crate's root.
type Module = Vec<String>;
/// Among the modules that one parent declares: for each, the siblings that it or its descendants name.
type Siblings = BTreeMap<String, BTreeSet<String>>;

fn source(file: &str) -> PathBuf {
    repository().join("bundler/src").join(file)
}

fn is_test_code(item: &syn::Item) -> bool {
    let syn::Item::Mod(module) = item else { return false };
    module.attrs.iter().any(|attribute| attribute.meta.to_token_stream().to_string() == "cfg (test)")
}

/// Adds the module in `file` and its descendants, each with its code.
fn load(module: Module, file: &Path, loaded: &mut BTreeMap<Module, TokenStream>) {
    let items = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items;
    let mut code = TokenStream::new();
    for item in items.iter().filter(|item| !is_test_code(item)) {
        item.to_tokens(&mut code);
        if let syn::Item::Mod(child @ syn::ItemMod { content: None, .. }) = item {
            let name = child.ident.to_string();
            let files = [format!("{name}.rs"), format!("{name}/mod.rs")].map(|path| file.with_file_name(path));
            let child_file = files.iter().find(|file| file.exists()).unwrap_or_else(|| panic!("no file for {name}"));
            load([module.clone(), vec![name]].concat(), child_file, loaded);
        }
    }
    loaded.insert(module, code);
}

/// Adds each path that starts the `tokens`, after `prefix`. There are several if it ends in a `use` list.
fn read_path(mut prefix: Module, tokens: &[TokenTree], paths: &mut Vec<Module>) {
    match tokens {
        [TokenTree::Ident(name), rest @ ..] => {
            match name.to_string().as_str() {
                "crate" => prefix.clear(),
                "super" => drop(prefix.pop()),
                "self" => {}
                name => prefix.push(name.to_owned()),
            }
            match rest {
                [one, other, rest @ ..] if is_punct(one, ':') && is_punct(other, ':') => read_path(prefix, rest, paths),
                _ => paths.push(prefix),
            }
        }
        [TokenTree::Group(list), ..] if list.delimiter() == Delimiter::Brace => {
            for entry in Vec::from_iter(list.stream()).split(|token| is_punct(token, ',')) {
                read_path(prefix.clone(), entry, paths);
            }
        }
        _ => paths.push(prefix),
    }
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// The paths that start with `crate` or `super`. Tokens are searched, and not syn's tree, to see inside macro calls.
fn paths_in(module: &Module, code: TokenStream) -> Vec<Module> {
    let (tokens, mut paths) = (Vec::from_iter(code), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let is_keyword =
            |token: &TokenTree| matches!(token, TokenTree::Ident(name) if name == "crate" || name == "super");
        if let TokenTree::Group(group) = token {
            paths.extend(paths_in(module, group.stream()));
        } else if is_keyword(token) && !index.checked_sub(3).is_some_and(|before| is_keyword(&tokens[before])) {
            read_path(module.clone(), &tokens[index..], &mut paths);
        }
    }
    paths
}

/// For each parent, which of its children use which. An item that a parent re-exports counts as the parent's.
fn imports() -> BTreeMap<Module, Siblings> {
    let (mut modules, mut imports) = (BTreeMap::new(), BTreeMap::<Module, Siblings>::new());
    load(Vec::new(), &source("main.rs"), &mut modules);
    for (module, code) in &modules {
        for path in paths_in(module, code.clone()) {
            let depth = module.iter().zip(&path).take_while(|(one, other)| one == other).count();
            if depth < module.len() && depth < path.len() && modules.contains_key(&path[..=depth]) {
                let siblings = imports.entry(module[..depth].to_vec()).or_default();
                siblings.entry(module[depth].clone()).or_default().insert(path[depth].clone());
            }
        }
    }
    imports
}

/// The layers that a file declares: each run of `mod` declarations between blank lines is one.
fn declared_layers(file: &str) -> Vec<BTreeSet<String>> {
    let name = |line: &str| Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?.to_owned());
    let text = fs::read_to_string(source(file)).unwrap();
    let lines = Vec::from_iter(text.lines());
    let layers = lines.split(|line| line.is_empty()).map(|lines| lines.iter().copied().filter_map(name).collect());
    layers.filter(|layer: &BTreeSet<String>| !layer.is_empty()).collect()
}

#[track_caller]
fn check_layers(parent: &[&str], file: &str) {
    let (layers, imports) = (declared_layers(file), imports());
    let layer_of = |name: &String| layers.iter().position(|layer| layer.contains(name)).unwrap();
    let mut upward = Vec::new();
    for (user, used) in &imports[&Vec::from_iter(parent.iter().map(|name| name.to_string()))] {
        upward.extend(used.iter().filter(|used| layer_of(used) <= layer_of(user)).map(|used| (user, used)));
    }
    assert_eq!(upward, [], "each of these uses a module that is not in a later layer of {file}");
}

#[test]
fn the_manual_lists_the_layers_that_the_crate_declares() {
    let manual = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let table = manual.lines().skip_while(|line| *line != "| Module | Job |").take_while(|line| !line.is_empty());
    let names = |row: &str| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).map(str::to_owned).collect();
    assert_eq!(Vec::<BTreeSet<String>>::from_iter(table.skip(2).map(names)), declared_layers("main.rs"));
}

#[test]
fn a_top_level_module_uses_only_later_layers() {
    check_layers(&[], "main.rs");
}

#[test]
fn a_step_of_bundling_uses_only_later_layers() {
    check_layers(&["rust"], "rust/mod.rs");
}

#[test]
fn a_step_of_port_uses_only_later_layers() {
    check_layers(&["port"], "port/mod.rs");
}

/// Whether following the imports from `start` leads back to it.
fn is_in_cycle(start: &String, siblings: &Siblings) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(module) = pending.pop() {
        pending.extend(siblings.get(module).into_iter().flatten().filter(|&used| seen.insert(used)));
    }
    seen.contains(start)
}

#[test]
fn no_sibling_modules_import_each_other() {
    let mut in_cycles = Vec::new();
    for (parent, siblings) in imports() {
        let names = siblings.keys().filter(|name| is_in_cycle(name, &siblings));
        in_cycles.extend(names.map(|name| format!("{}::{name}", parent.join("::"))));
    }
    assert_eq!(in_cycles, [""; 0], "move what these modules share into one that they can all import");
}
