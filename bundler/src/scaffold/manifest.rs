//! Generates a new problem's Cargo.toml, except for its problem metadata, by adapting the template's manifest.

use heck::ToSnakeCase;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, value};

use super::Languages;
use super::blueprint::Blueprint;
use super::template::ROOT_TABLES;
use crate::diagnostic::{Result, fault};
use crate::host::toolchain::Edition;

const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

pub fn without_metadata(blueprint: &Blueprint<'_>) -> Result<String> {
    let mut document = blueprint.template.manifest.clone();
    for key in ROOT_TABLES.into_iter().chain(["workspace"]) {
        document.remove(key);
    }
    if !blueprint.is_rust_program() {
        document.remove("lib");
        document.remove("bin");
    }
    rename(&mut document, blueprint);
    let edition = blueprint.judge.as_ref().map_or(Edition::E2021, |judge| judge.edition_for(Edition::E2021));
    let package = table_at(&mut document, "package");
    for (key, default) in
        [("version", value("0.1.0")), ("edition", value(edition.to_string())), ("publish", value(false))]
    {
        package.entry(key).or_insert(default);
    }
    package.remove("workspace");
    let others_metadata = table_at(package, "metadata");
    others_metadata.remove("arena");
    others_metadata.set_implicit(true);

    table_at(&mut document, "dependencies");
    each_dependency(&mut document, &mut |name, entry| relocate(name, entry, blueprint))?;
    refuse_missing_inheritance(&document, blueprint)?;
    if blueprint.languages != Languages::Cpp {
        add_libraries(table_at(&mut document, "dependencies"), blueprint);
    }
    Ok(format!("{}\n", document.to_string().trim()))
}

/// Returns the table at `key`, creating it if needed. An inline table is converted to one with a `[header]`, so that
/// sub-tables can follow it.
fn table_at<'t>(parent: &'t mut Table, key: &str) -> &'t mut Table {
    let item = parent.entry(key).or_insert(Item::Table(Table::new()));
    *item = Item::Table(std::mem::take(item).into_table().unwrap_or_default());
    item.as_table_mut().expect("a table")
}

/// Gives the template's package and its binary the new package's name. The library keeps the template's name, because
/// the template's code imports it by that name.
fn rename(document: &mut DocumentMut, blueprint: &Blueprint<'_>) {
    let package = table_at(document, "package");
    package.remove("default-run");
    let old = package.get("name").and_then(Item::as_str).map(str::to_owned);
    package["name"] = value(&blueprint.package);
    let Some(old) = old else { return };
    for binary in
        document.get_mut("bin").and_then(Item::as_array_of_tables_mut).into_iter().flat_map(|all| all.iter_mut())
    {
        if binary.get("name").and_then(Item::as_str) == Some(&old) {
            binary["name"] = value(&blueprint.package);
        }
    }
    if blueprint.is_rust_program() && (blueprint.template.has("src/lib.rs") || document.contains_key("lib")) {
        table_at(document, "lib").entry("name").or_insert(value(old.replace('-', "_")));
    }
}

type Visit<'v> = dyn FnMut(&str, &mut dyn TableLike) -> Result<()> + 'v;

/// Calls `visit` on each dependency that is a table and not only a version, including those under `[target.*]`.
fn each_dependency(document: &mut DocumentMut, visit: &mut Visit<'_>) -> Result<()> {
    let mut visit_under = |parent: &mut dyn TableLike| {
        for (_, table) in parent.iter_mut().filter(|(key, _)| DEPENDENCY_TABLES.contains(&key.get())) {
            for (name, entry) in table.as_table_like_mut().into_iter().flat_map(|table| table.iter_mut()) {
                if let Some(entry) = entry.as_table_like_mut() {
                    visit(name.get(), entry)?;
                }
            }
        }
        Result::<()>::Ok(())
    };
    visit_under(document.as_table_mut())?;
    let targets = document.get_mut("target").and_then(Item::as_table_like_mut);
    for (_, target) in targets.into_iter().flat_map(|targets| targets.iter_mut()) {
        target.as_table_like_mut().map_or(Ok(()), &mut visit_under)?;
    }
    Ok(())
}

/// Rewrites a dependency's `path` to start from the new package. Fails if the path or the inherited workspace
/// dependency does not exist, because a package that Cargo cannot read would break the whole workspace.
fn relocate(name: &str, entry: &mut dyn TableLike, blueprint: &Blueprint<'_>) -> Result<()> {
    if entry.contains_key("workspace") {
        return require_shared(&["dependencies", name], blueprint);
    }
    let Some(written) = entry.get("path").and_then(Item::as_str) else { return Ok(()) };
    let folder = path_clean::clean(blueprint.template.folder.join(written));
    if !folder.join("Cargo.toml").is_file() {
        return Err(fault!("the template's `{name}` is at {written}, where there is no package")
            .help("its paths start from the template's own folder"));
    }
    entry.insert("path", value(blueprint.manifest_path_to(&folder)));
    Ok(())
}

fn refuse_missing_inheritance(document: &DocumentMut, blueprint: &Blueprint<'_>) -> Result<()> {
    let inherits = |item: &Item| item.get("workspace").is_some_and(Item::is_bool);
    for (key, item) in document["package"].as_table().into_iter().flatten() {
        if inherits(item) {
            require_shared(&["package", key], blueprint)?;
        }
    }
    if document.get("lints").is_some_and(inherits) { require_shared(&["lints"], blueprint) } else { Ok(()) }
}

fn require_shared(keys: &[&str], blueprint: &Blueprint<'_>) -> Result<()> {
    if blueprint.host.shared(keys).is_some() {
        return Ok(());
    }
    Err(fault!("the template inherits `workspace.{}`, which this workspace does not have", keys.join("."))
        .help("write the value out in the template's Cargo.toml"))
}

fn add_libraries(dependencies: &mut Table, blueprint: &Blueprint<'_>) {
    let packages = dependencies.iter().map(|(name, entry)| entry.get("package").and_then(Item::as_str).unwrap_or(name));
    let named: Vec<String> = packages.map(ToSnakeCase::to_snake_case).collect();
    for (name, folder) in &blueprint.host.libraries {
        if *folder != blueprint.template.folder && !named.contains(&name.to_snake_case()) {
            dependencies
                .entry(name)
                .or_insert(value(InlineTable::from_iter([("path", blueprint.manifest_path_to(folder))])));
        }
    }
}
