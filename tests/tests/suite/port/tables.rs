//! Runs in both languages the example of each entry in the tables that translate the standard library's methods.

use std::fs;

use arena_tests::repository;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, parse_quote};

use super::{check, check_program};

/// Makes each argument of a method print its number when it is evaluated.
struct ArgumentLogger(usize);

impl VisitMut for ArgumentLogger {
    /// Leaves the bodies of closures unchanged, since it is unspecified how often a sort calls its closure.
    fn visit_expr_closure_mut(&mut self, _: &mut syn::ExprClosure) {}

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        visit_mut::visit_expr_method_call_mut(self, call);
        for arg in &mut call.args {
            self.0 += 1;
            let mark = format!("#{} ", self.0);
            // A closure is wrapped in a block, through which rustc still infers its signature. Any other argument is
            // wrapped in a tuple, since a block could drop the argument's temporaries before the call.
            *arg = match arg {
                Expr::Closure(_) => parse_quote!({ print!(#mark); #arg }),
                _ => parse_quote!((print!(#mark), #arg).1),
            };
        }
    }
}

fn with_effects(example: &str) -> String {
    let mut expr: Expr = syn::parse_str(example).unwrap();
    ArgumentLogger(0).visit_expr_mut(&mut expr);
    expr.to_token_stream().to_string()
}

/// Checks every example of one table. Those under each `# Given:` line form a separate program, since one example that
/// needs Unicode changes how all of a program's text is translated.
fn examples_agree(family: &str, rewrite: fn(&str) -> String) {
    let table = fs::read_to_string(repository().join(format!("bundler/src/port/library/tables/{family}.txt")));
    let table = table.unwrap().replace(" \\\n  ", " ");
    let groups: Vec<_> = table.split("# Given: ").skip(1).map(|group| group.split_once('\n').unwrap()).collect();
    assert!(!groups.is_empty());
    for (given, entries) in groups {
        let mut body = String::new();
        for (index, example) in entries.lines().filter_map(|line| line.strip_prefix("    ")).enumerate() {
            body += &format!("fn example{index}() {{ {given} show!({}); }} example{index}();\n", rewrite(example));
        }
        check(&body);
    }
}

macro_rules! families {
    ($($family:ident)*) => {$(
        mod $family {
            #[test]
            fn as_written() {
                super::examples_agree(stringify!($family), str::to_owned);
            }

            #[test]
            fn with_arguments_that_have_effects() {
                super::examples_agree(stringify!($family), super::with_effects);
            }
        }
    )*};
}

families!(chars floats integers maps sequences text);

/// A generic function that uses the table entries that take elements of any type. Pass as `a` the value that `T()` has
/// in C++, and as `b` one that is no less.
const ANY_ELEMENTS: &str = "
fn all<T: Clone + Ord + std::hash::Hash + std::fmt::Debug>(a: T, b: T) {
    let (a, b) = (|| a.clone(), || b.clone());
    let mut v = vec![b(), a(), b()];
    show!(vec![a(); 2], vec![Some(a()); 2], [Some(b()), None], v[1..].to_vec(), [v.clone(), vec![a()]].join(&b()));
    show!(v.starts_with(&[b()]), v.ends_with(&[a()]), v.contains(&a()), v == [a()], v < vec![b(), b()]);
    v.push(a()); v.insert(1, b()); v.swap(0, 2); v.rotate_left(1); v.reverse(); v.resize(7, a()); show!(v);
    v.sort();
    show!(v.binary_search(&b()).is_ok(), v.iter().min(), v.iter().max(), v.remove(1), v.pop(), v.split_off(3));
    v.extend_from_slice(&[b(), a()]); v.dedup(); v.retain(|it| *it >= a()); v[..1].fill(b()); show!(v);
    let mut spare = a(); std::mem::swap(&mut v[0], &mut spare); show!(std::mem::replace(&mut v[0], b()), spare);
    let mut q = VecDeque::from([a(), b()]);
    q.push_front(b()); q.push_back(a()); show!(q.front(), q.back(), q.pop_front(), q.pop_back(), q);
    let mut heap = BinaryHeap::from([a(), b()]);
    heap.push(a()); show!(heap.peek(), heap.pop(), heap.into_sorted_vec());
    let mut set = BTreeSet::from([a()]);
    show!(set.insert(b()), set.insert(a()), set.range(a()..).next(), set.contains(&b()), set.remove(&a()), set);
    let mut table = HashMap::new();
    table.entry(a()).or_insert(a()); table.entry(b()).or_insert(b());
    show!(table.insert(a(), b()), table[&b()], table.get(&a()), table.remove(&b()), table.len());
    let mut tree = BTreeMap::from([(a(), Some(a()))]);
    tree.entry(b()).or_default(); show!(tree.split_off(&b()), tree.pop_first(), tree);
}";

macro_rules! edge_types {
    ($($name:ident: $values:literal;)*) => {$(
        #[test]
        fn $name() {
            check_program(&format!("{ANY_ELEMENTS} fn main() {{ all({}); }}", $values), "");
        }
    )*};
}

edge_types! {
    containers_of_bools: "false, true";
    containers_of_units: "(), ()";
    containers_of_bytes: "0u8, 255";
    containers_of_options: "None, Some(0)";
    containers_of_strings: "String::new(), String::from(\"a\")";
    containers_of_vectors: "vec![], vec![false]";
    containers_of_references: "&vec![], &vec![0]";
}
