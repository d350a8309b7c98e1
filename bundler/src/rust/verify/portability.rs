//! Finds Rust that works on this machine's system, and may not on the judge's.

use rustc_hash::FxHashSet;

use super::inactive::Inactive;
use crate::diagnostic::{Diagnostic, fault};
use crate::platform::system::System;
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::compiler::target::Targets;
use crate::rust::context::{Name, TokenOrigin};
use crate::rust::expand::resolve::{Mention, Namespace, NodeId, NodeKind, ResolvedProgram, ScopeId, Target};
use crate::rust::shake::Liveness;
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};
use crate::rust::syntax::use_tree::SimplePath;
use crate::text::WordSet;

const MOST_WARNINGS: usize = 5;

/// The C functions that solutions declare for fast input or a larger stack, and that the C library of Windows lacks.
static UNIX_FUNCTIONS: WordSet = WordSet::new(
    "brk clock_gettime fcntl fork fread_unlocked fwrite_unlocked getc_unlocked getchar_unlocked getrlimit getrusage \
    gettimeofday ioctl madvise mmap mprotect mremap munmap nanosleep posix_memalign putc_unlocked putchar_unlocked \
    sbrk setrlimit sigaction sigaltstack syscall sysconf usleep",
);

#[derive(Default)]
pub struct Portability {
    /// A warning for each of the first few lines that the judge cannot build or run, with the user's own code first.
    pub warnings: Vec<Diagnostic>,
    /// A note on the first `cfg` in the user's code that has another value on the judge.
    pub note: Option<String>,
}

pub fn examine(program: &ResolvedProgram<'_>, live: &Liveness, targets: &Targets) -> Portability {
    let (judge, system) = (&targets.judge, System::of_target(&targets.judge.triple));
    let inactive = Inactive::of(program, |condition| judge.meets(condition) == Some(false));
    let mut scan = PortabilityScan { program, system, inactive, found: Vec::new() };
    for (id, _) in live.nodes(program) {
        if !scan.inactive.has_node(id) {
            scan.look_at(id, live);
        }
    }
    let mut found = scan.found;
    found.sort_by_key(|(at, _)| program.graph.crates[at.file.krate].owner == CrateOwner::ThirdParty);
    let mut lines = FxHashSet::default();
    found.retain(|(at, _)| lines.insert((&at.file.path, at.line)));
    let (needs, condition) = match (system, System::HERE) {
        (System::Windows, _) => ("Unix".to_owned(), "unix".to_owned()),
        (_, here) => (here.to_string(), format!("target_os = {:?}", std::env::consts::OS)),
    };
    let warn = |(at, what): (TokenOrigin, String)| {
        fault!("`{what}` needs {needs}, and the judge runs {system}")
            .at(at.place())
            .help(format!("do without it, or put it under `#[cfg({condition})]` beside code for other systems"))
    };
    let note = first_divergence(program, live, targets).map(|at| {
        format!("the condition at {} comes out otherwise on {system}, so the judge will run other code", at.place())
    });
    Portability { warnings: found.into_iter().take(MOST_WARNINGS).map(warn).collect(), note }
}

/// Returns the first `cfg` in the user's live code that has different values on this machine and on the judge.
fn first_divergence(program: &ResolvedProgram<'_>, live: &Liveness, targets: &Targets) -> Option<TokenOrigin> {
    let mut first = None;
    for (id, node) in live.nodes(program) {
        if program.graph.crates[id.krate].owner == CrateOwner::ThirdParty
            || !matches!(node.what, NodeKind::Value | NodeKind::Member)
        {
            continue;
        }
        node.item().tokens.walk_lists(&mut |list| {
            for (index, token) in list.iter().enumerate().filter(|(_, token)| token.text == "cfg") {
                let Some(arguments) = list[index + 1..].iter().take(2).find(|next| next.text == "(") else { continue };
                if targets.here.meets(arguments.inner()) != targets.judge.meets(arguments.inner()) {
                    first = first.or(Some(token.at));
                }
            }
        });
    }
    first
}

struct PortabilityScan<'a> {
    program: &'a ResolvedProgram<'a>,
    system: System,
    /// The code that `cfg`s disable on the judge.
    inactive: Inactive<'a>,
    found: Vec<(TokenOrigin, String)>,
}

impl PortabilityScan<'_> {
    fn look_at(&mut self, id: NodeId, live: &Liveness) {
        let (program, node) = (self.program, &self.program.nodes[id]);
        for mention in live.mentions(id, node) {
            if let Mention::Name(scope, name) = *mention {
                self.look_at_call(id, scope, name);
            }
            if let Mention::Path(scope, path) = mention {
                let meanings =
                    [Namespace::Type, Namespace::Value].map(|space| program.resolve_path(*scope, path, space));
                self.look_at_path(path, meanings.iter().flat_map(|found| &found.targets));
            }
        }
        if let Some(imported) = node.imported() {
            self.look_at_path(&imported.import.path, imported.found.targets());
        }
        if self.system != System::Windows {
            return;
        }
        let is_declared = matches!(program.nodes[program.owner(id)].what, NodeKind::ExternBlock);
        if is_declared && UNIX_FUNCTIONS.has(node.name) {
            self.found.push((node.at(), node.name.to_owned()));
        }
        // A path such as "/dev/stdin" is not reported in a third-party crate, which may only be trying it, nor in a
        // function whose `cfg!` may choose among paths.
        let asks_target = || node.children.iter().any(|&child| program.standard_macro(child) == Some("cfg"));
        let is_users = program.graph.crates[id.krate].owner != CrateOwner::ThirdParty;
        if matches!(node.what, NodeKind::Value | NodeKind::Member) && is_users && !asks_target() {
            node.item().tokens.walk(&mut |token| {
                let is_device = token.kind == TokenKind::Literal && token.text.starts_with("\"/dev/");
                if is_device && !self.inactive.has_token(token) {
                    self.found.push((token.at, token.text.trim_matches('"').to_owned()));
                }
            });
        }
    }

    /// Records each call of `name` if the function exists only under a `cfg` that is false on the judge. Other uses of
    /// a bare name do not count, since it may be a variable.
    fn look_at_call(&mut self, id: NodeId, scope: ScopeId, name: Name) {
        let found = self.program.lookup(scope, name, Namespace::Value);
        if !self.are_missing(&found.targets) {
            return;
        }
        self.program.nodes[id].item().tokens.walk_lists(&mut |list| {
            for (index, token) in list.iter().enumerate() {
                let is_call = token.text == name
                    && list.text(index + 1) == "("
                    && !matches!(list.before(index), "." | "::" | "fn");
                if is_call && !self.inactive.has_token(token) {
                    self.found.push((token.at, name.to_owned()));
                }
            }
        });
    }

    fn are_missing(&self, targets: &[Target]) -> bool {
        !targets.is_empty()
            && targets.iter().all(|target| matches!(target, Target::Node(node) if self.inactive.has_node(*node)))
    }

    fn look_at_path<'t>(&mut self, path: &SimplePath, targets: impl Iterator<Item = &'t Target>) {
        let (names, targets): (Vec<_>, Vec<_>) =
            (path.segments.iter().map(Token::name).collect(), targets.copied().collect());
        let is_standard = targets.iter().any(|target| matches!(target, Target::Outside(None, _)));
        let modules =
            if self.system == System::Windows { ["unix", "fd", "linux"] } else { ["windows", "macos", "darwin"] };
        let is_foreign_module = names.windows(2).any(|pair| pair[0] == "os" && modules.contains(&pair[1]));
        let is_lacking = (is_standard && is_foreign_module) || self.are_missing(&targets);
        if let Some(first) = path.segments.first()
            && is_lacking
            && !self.inactive.has_token(first)
        {
            self.found.push((first.at, names.join("::")));
        }
    }
}
