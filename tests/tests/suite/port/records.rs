//! Tests of translating structs, enums, traits and generics.

use super::check;

#[test]
fn a_derived_order_goes_by_variant_and_then_by_field() {
    check(
        r#"
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        enum Event { Open(i32, String), Ask { at: i32 }, Close }
        use Event::*;
        let mut events = vec![Close, Ask { at: -1 }, Open(2, "b".into()), Open(2, "a".into())];
        events.sort();
        show!(events, events[0] == events[1], events.iter().cloned().collect::<HashSet<_>>().len());
        "#,
    );
}

#[test]
fn a_hand_written_order_is_used_by_containers() {
    check(
        "
        #[derive(PartialEq)] struct Job { cost: f64, id: u8 }
        impl Eq for Job {}
        impl Ord for Job { fn cmp(&self, other: &Self) -> Ordering { other.cost.total_cmp(&self.cost) } }
        impl PartialOrd for Job { fn partial_cmp(&self, other: &Self) -> Option<Ordering> { Some(self.cmp(other)) } }
        let mut heap = BinaryHeap::from([Job { cost: 2.5, id: 0 }, Job { cost: 0.5, id: 1 }, Job { cost: 1.0, id: 2 }]);
        while let Some(Job { id, .. }) = heap.pop() { show!(id); }
        ",
    );
}

#[test]
fn operators_may_be_overloaded() {
    check(
        "
        use std::ops::*;
        #[derive(Debug, Clone, Copy, PartialEq)] struct Mod<const M: u64>(u64);
        impl<const M: u64> Add for Mod<M> {
            type Output = Self;
            fn add(self, by: Self) -> Self { Self((self.0 + by.0) % M) }
        }
        impl<const M: u64> Mul<u64> for Mod<M> {
            type Output = Self;
            fn mul(self, by: u64) -> Self { Self(self.0 * by % M) }
        }
        impl<const M: u64> Neg for Mod<M> { type Output = Self; fn neg(self) -> Self { Self(M - self.0) } }
        impl<const M: u64> AddAssign for Mod<M> { fn add_assign(&mut self, by: Self) { *self = *self + by; } }
        let mut n = Mod::<7>(5);
        n += n;
        show!((n + n) * 3, -(n + Mod(1)), Mod::<11>(5) * 3 == Mod(4));
        ",
    );
}

#[test]
fn indexing_and_dereferencing_may_be_overloaded() {
    check(
        "
        use std::ops::*;
        struct Grid(Vec<i32>);
        impl Index<(usize, usize)> for Grid {
            type Output = i32;
            fn index(&self, (row, column): (usize, usize)) -> &i32 { &self.0[row * 2 + column] }
        }
        impl IndexMut<(usize, usize)> for Grid {
            fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut i32 { &mut self.0[row * 2 + column] }
        }
        impl Deref for Grid { type Target = [i32]; fn deref(&self) -> &[i32] { &self.0 } }
        let mut grid = Grid(vec![0; 4]);
        grid[(1, 0)] += 5;
        show!(grid[(1, 0)], grid.len(), grid.iter().sum::<i32>());
        ",
    );
}

#[test]
fn a_generic_has_an_instance_for_each_use() {
    check(
        r#"
        trait Monoid { type Value; const NAME: &str; fn join(a: &Self::Value, b: &Self::Value) -> Self::Value; }
        struct Most;
        struct Text;
        impl Monoid for Most {
            type Value = i32;
            const NAME: &str = "most";
            fn join(a: &i32, b: &i32) -> i32 { *a.max(b) }
        }
        impl Monoid for Text {
            type Value = String;
            const NAME: &'static str = "text";
            fn join(a: &String, b: &String) -> String { a.clone() + b }
        }
        struct Pair<M: Monoid>([M::Value; 2]);
        impl<M: Monoid> Pair<M> { fn joined(&self) -> (&str, M::Value) { (M::NAME, M::join(&self.0[0], &self.0[1])) } }
        show!(Pair::<Most>([3, 4]).joined(), Pair::<Text>(["a".into(), "b".into()]).joined());
        "#,
    );
}

#[test]
fn a_trait_may_extend_the_standard_types() {
    check(
        r#"
        trait Lower: PartialOrd + Sized {
            fn lower(&mut self, to: Self) -> bool { let is_less = to < *self; if is_less { *self = to; } is_less }
        }
        impl<T: PartialOrd> Lower for T {}
        let (mut costs, mut word) = (vec![5, 5], String::from("m"));
        show!(costs[0].lower(3), costs[1].lower(8), word.lower("a".into()), costs, word);
        "#,
    );
}

#[test]
fn an_enum_has_its_discriminants() {
    check(
        "
        #[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Default)] enum Coin { Big = 25, #[default] Small = 1, Next }
        impl Coin { fn worth(self) -> u32 { self as u32 } }
        show!(Coin::Next.worth(), Coin::Big > Coin::Small, Coin::default(), Coin::Big as u8);
        ",
    );
}

#[test]
fn an_enum_may_hold_itself() {
    check(
        "
        #[derive(Debug, Clone, PartialEq)] enum Term { Number(i64), Sum(Vec<Term>), Minus(Box<Term>) }
        impl Term {
            fn value(&self) -> i64 {
                match self {
                    Self::Number(n) => *n,
                    Self::Sum(terms) => terms.iter().map(Self::value).sum(),
                    Self::Minus(term) => -term.value(),
                }
            }
        }
        let term = Term::Sum(vec![Term::Number(2), Term::Minus(Box::new(Term::Number(5)))]);
        show!(term.value(), term.clone() == term, term);
        ",
    );
}

#[test]
fn types_may_hold_each_other() {
    check(
        "
        struct Folder { entries: Vec<Entry> }
        enum Entry { File(u32), Inner(Folder) }
        impl Folder { fn size(&self) -> u32 { self.entries.iter().map(|entry| entry.size()).sum() } }
        impl Entry { fn size(&self) -> u32 { match self { Entry::File(n) => *n, Entry::Inner(it) => it.size() } } }
        show!(Folder { entries: vec![Entry::File(1), Entry::Inner(Folder { entries: vec![Entry::File(2)] })] }.size());
        ",
    );
}

#[test]
fn a_default_is_each_fields_own() {
    check(
        "
        #[derive(Debug)] struct Best(i32);
        impl Default for Best { fn default() -> Self { Best(i32::MAX) } }
        #[derive(Debug, Default)] struct State { best: Best, steps: usize, path: Vec<u8>, pair: (bool, Best) }
        show!(State { steps: 2, ..Default::default() });
        ",
    );
}

#[test]
fn a_method_that_takes_self_has_its_own_copy() {
    check(
        "
        #[derive(Debug, Clone, Copy)] struct Point(i32, i32);
        impl Point {
            fn shifted(mut self) -> Self { self.0 += 1; self }
            fn clear(self, other: &mut Self) -> i32 { other.0 = 0; self.0 }
        }
        let mut point = Point(1, 2);
        show!(point.shifted(), point, point.clear(&mut point), point);
        ",
    );
}

#[test]
fn display_and_parsing_may_be_the_users() {
    check(
        r#"
        struct Time(u32, u32);
        impl std::fmt::Display for Time {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "{:02}:{:02}", self.0, self.1) }
        }
        impl std::str::FromStr for Time {
            type Err = std::num::ParseIntError;
            fn from_str(text: &str) -> Result<Self, Self::Err> { Ok(Time(text[..1].parse()?, text[2..].parse()?)) }
        }
        println!("{} {}", "7 5".parse::<Time>().unwrap(), "x 5".parse::<Time>().is_err());
        "#,
    );
}

#[test]
fn the_type_of_an_associated_constant_may_be_inferred() {
    check(
        "
        #[derive(Debug, PartialEq)] struct Mod<const M: u8>(u8);
        impl<const M: u8> Mod<M> { const LAST: Self = Self(M - 1); }
        let last: Mod<5> = Mod::LAST;
        show!(last, Mod::<7>(6) == Mod::LAST);
        ",
    );
}

#[test]
fn a_generic_struct_may_never_be_made() {
    check(
        r#"
        #[derive(Debug, PartialEq)] struct Edge<W> { weight: W }
        let edges: Vec<Edge<u8>> = Vec::new();
        show!(edges, edges.iter().map(|edge| edge.weight).max(), edges.first() == None);
        "#,
    );
}

#[test]
fn a_constant_may_be_some_unit() {
    check(
        r#"
        const PRESENT: Option<()> = Some(());
        show!(PRESENT);
        "#,
    );
}

#[test]
fn a_discriminant_may_be_the_least_i64() {
    check(
        r#"
        #[repr(i64)] enum Wide { Least = i64::MIN }
        show!(Wide::Least as i64);
        "#,
    );
}

#[test]
fn each_element_of_an_array_has_a_default_of_its_own() {
    check(
        r#"
        struct Loud;
        impl Default for Loud { fn default() -> Loud { show!("made"); Loud } }
        let all: [Loud; 2] = Default::default();
        "#,
    );
}

#[test]
fn a_hand_written_order_of_floats_may_meet_a_nan() {
    check(
        r#"
        #[derive(PartialEq, PartialOrd)] struct Real(f64);
        impl Eq for Real {}
        impl Ord for Real { fn cmp(&self, other: &Real) -> Ordering { self.partial_cmp(other).unwrap() } }
        show!(Real(f64::NAN) <= Real(1.0), (Real(1.0), 0) >= (Real(f64::NAN), 0), Real(1.0).cmp(&Real(2.0)));
        "#,
    );
}

#[test]
fn a_constant_is_made_after_those_that_its_methods_read() {
    check(
        r#"
        #[derive(Clone, Copy)] struct Number(u64);
        impl Number {
            const ONE: Number = Number::new(1);
            const fn new(value: u64) -> Number { Number(value) }
            const fn next(self) -> Number { Number(self.0 + Number::ONE.0) }
        }
        const TWO: Number = Number::new(1).next();
        show!(TWO.0);
        "#,
    );
}

#[test]
fn three_structs_may_hold_one_another() {
    check(
        r#"
        struct A { b: B }
        struct B { all: Vec<C> }
        struct C { a: A }
        let a = A { b: B { all: vec![C { a: A { b: B { all: vec![] } } }] } };
        show!(a.b.all[0].a.b.all.len());
        "#,
    );
}

#[test]
fn a_mutable_reference_is_passed_on_through_an_index() {
    check(
        r#"
        struct Cells<'a>(Vec<&'a mut i32>);
        impl<'a> std::ops::Index<usize> for Cells<'a> {
            type Output = &'a mut i32;
            fn index(&self, i: usize) -> &Self::Output { &self.0[i] }
        }
        impl std::ops::IndexMut<usize> for Cells<'_> {
            fn index_mut(&mut self, i: usize) -> &mut Self::Output { &mut self.0[i] }
        }
        fn increment(cell: &mut i32) { *cell += 1 }
        let mut count = 1;
        let mut cells = Cells(vec![&mut count]);
        increment(cells[0]);
        show!(count);
        "#,
    );
}

#[test]
fn an_argument_of_a_comparison_is_dereferenced() {
    check(
        r#"
        struct Wrapper(i32);
        impl std::ops::Deref for Wrapper { type Target = i32; fn deref(&self) -> &i32 { &self.0 } }
        show!(5i32.cmp(&Wrapper(3)), 5i32.partial_cmp(&Wrapper(5)), 5i32.eq(&Wrapper(5)));
        "#,
    );
}

#[test]
fn reading_an_element_does_not_call_index_mut() {
    check(
        r#"
        struct Counted<T>(T, u32);
        impl<T> std::ops::Index<usize> for Counted<T> { type Output = T; fn index(&self, _: usize) -> &T { &self.0 } }
        impl<T> std::ops::IndexMut<usize> for Counted<T> {
            fn index_mut(&mut self, _: usize) -> &mut T { self.1 += 1; &mut self.0 }
        }
        let (mut text, mut function) = (Counted("a".to_string(), 0), Counted::<fn() -> i32>(|| 1, 0));
        text[0].push('b');
        function[0] = || 2;
        show!(text[0].find('b'), text.1, function[0](), function.1);
        "#,
    );
}

#[test]
fn an_order_may_be_written_for_an_alias() {
    check(
        r#"
        #[derive(Debug, PartialEq, Eq)] struct Key(i32);
        type Falling = Key;
        impl Ord for Falling { fn cmp(&self, other: &Self) -> Ordering { other.0.cmp(&self.0) } }
        impl PartialOrd for Falling { fn partial_cmp(&self, other: &Self) -> Option<Ordering> { Some(self.cmp(other)) } }
        show!(BTreeSet::from([Key(1), Key(2)]));
        "#,
    );
}

#[test]
fn a_private_field_does_not_hide_that_of_the_target() {
    check(
        r#"
        mod wrapper {
            pub struct Wrapper(pub(self) (i32, i32), pub i32);
            pub fn make() -> Wrapper { Wrapper((1, 2), 3) }
            impl std::ops::Deref for Wrapper { type Target = (i32, i32); fn deref(&self) -> &(i32, i32) { &self.0 } }
        }
        show!(wrapper::make().0, wrapper::make().1);
        "#,
    );
}

#[test]
fn an_operator_on_a_closure_takes_no_other_operand() {
    check(
        "
        struct List(Vec<i32>);
        impl<F: Fn(i32) -> i32> std::ops::BitOr<F> for List {
            type Output = i32;
            fn bitor(self, f: F) -> i32 { f(self.0[0]) }
        }
        impl std::ops::BitOr<usize> for &List { type Output = i32; fn bitor(self, i: usize) -> i32 { self.0[i] } }
        let list = List(vec![1]);
        show!(&list | 0usize, list | (|x| x + 1));
        ",
    );
}

#[test]
fn operators_on_a_value_and_on_a_reference_are_not_ambiguous() {
    check(
        "
        struct List(Vec<i64>);
        impl std::ops::Mul<i64> for List { type Output = i64; fn mul(self, k: i64) -> i64 { self.0[0] * k } }
        impl std::ops::Mul<usize> for &List { type Output = usize; fn mul(self, k: usize) -> usize { k + 1 } }
        let list = List(vec![2]);
        show!(&list * 2usize, list * 3i64);
        ",
    );
}

#[test]
fn a_value_may_be_compared_with_a_reference() {
    check(
        r#"
        #[derive(PartialEq)] struct Word(usize);
        impl PartialEq<&str> for Word { fn eq(&self, other: &&str) -> bool { self.0 == other.len() } }
        impl PartialEq<str> for Word { fn eq(&self, other: &str) -> bool { self.0 != other.len() } }
        impl PartialEq<&Word> for Word { fn eq(&self, other: &&Word) -> bool { self.0 > other.0 } }
        show!(Word(1) == "a", Word(1) == *"a", &Word(1) != &"a", Word(1) == &Word(1), &Word(1) == &Word(1));
        "#,
    );
}

#[test]
fn vectors_are_compared_by_a_hand_written_ne() {
    check(
        "
        struct Residue(i32);
        impl PartialEq for Residue {
            fn eq(&self, other: &Self) -> bool { self.0 % 7 == other.0 % 7 }
            fn ne(&self, other: &Self) -> bool { self.0 % 7 != other.0 % 7 }
        }
        show!(vec![Residue(1)] == vec![Residue(8)], vec![Residue(1)] == vec![Residue(2)]);
        ",
    );
}

#[test]
fn an_error_without_content_comes_after_every_success() {
    check(
        "
        let all: [Result<i32, ()>; 3] = [Ok(2), Err(()), Ok(1)];
        show!(all.iter().map(Result::as_ref).max(), all[1].as_ref() < all[0].as_ref());
        ",
    );
}

#[test]
fn a_hand_written_order_asks_once_at_each_level() {
    check(
        r#"
        #[derive(PartialEq, Eq)] struct Nest(Vec<Nest>);
        impl Ord for Nest { fn cmp(&self, other: &Nest) -> Ordering { print!("."); self.0.cmp(&other.0) } }
        impl PartialOrd for Nest { fn partial_cmp(&self, other: &Nest) -> Option<Ordering> { Some(self.cmp(other)) } }
        let nest = || (0..4).fold(Nest(vec![]), |inner, _| Nest(vec![inner]));
        show!(nest().cmp(&nest()));
        "#,
    );
}
