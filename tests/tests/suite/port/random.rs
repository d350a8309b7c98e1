//! Tests that random functions of integer expressions and control flow give the same results in both languages.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{RUSTC, check_with, package, strict_gxx};

const FUNCTIONS: usize = 40;
const CALLS_EACH: usize = 30;

const TYPES: [&str; 11] = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "usize", "i128", "u128"];
const ARGUMENTS: [i64; 12] = [0, 1, 2, 3, 7, 31, 100, 255, -1, -128, i32::MAX as i64, i64::MIN];
const OPERATORS: [&str; 8] = ["+", "-", "*", "/", "%", "&", "|", "^"];
const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const METHODS: [&str; 7] =
    ["wrapping_add", "wrapping_sub", "wrapping_mul", "saturating_add", "min", "max", "rem_euclid"];

/// The `main` of the generated program. Each line of its input has the number of a function, and three arguments.
const MAIN: &str = r#"
fn main() {
    for line in std::io::stdin().lines() {
        let words: Vec<i64> = line.as_ref().unwrap().split(' ').map(|word| word.parse().unwrap()).collect();
        REPORT;
    }
}"#;

struct FunctionGenerator {
    random: Xoshiro256PlusPlus,
    /// The name and type of each variable in scope. All of them are mutable.
    variables: Vec<(String, &'static str)>,
    loops: usize,
    result: &'static str,
}

impl FunctionGenerator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.random).unwrap().clone()
    }

    fn variable(&mut self) -> (String, &'static str) {
        let (name, _) = self.pick(&self.variables.clone());
        self.variables.iter().rfind(|(own, _)| *own == name).unwrap().clone()
    }

    /// Returns an integer expression. It always reads a variable, since rustc rejects a constant that overflows.
    fn number(&mut self, ty: &'static str, depth: u32) -> String {
        if depth == 0 {
            let (name, own) = self.variable();
            return if own == ty { name } else { format!("({name} as {ty})") };
        }
        let (first, other) = (self.number(ty, depth - 1), self.pick(&TYPES));
        let depth = self.random.random_range(0..depth);
        match self.random.random_range(0..11) {
            0 | 1 => format!("({first} {} {})", self.pick(&OPERATORS), self.number(ty, depth)),
            2 => format!("({first} {} {})", self.pick(&OPERATORS), self.pick(&[1, 2, 7, 100])),
            3 => format!("({first} {} ({} & 7))", self.pick(&["<<", ">>"]), self.number(other, depth)),
            4 => format!("{first}.{}({})", self.pick(&METHODS), self.number(ty, depth)),
            5 => format!("({} as {ty})", self.number(other, depth)),
            6 => format!("({}{first})", if ty.starts_with('i') { self.pick(&["-", "!"]) } else { "!" }),
            7 => format!("(if {} {{ {first} }} else {{ {} }})", self.condition(depth), self.number(ty, depth)),
            8 => format!("({first} ^ {} as {ty})", self.condition(depth)),
            9 => format!("{first}.checked_mul({}).unwrap_or({})", self.number(ty, depth), self.number(ty, depth)),
            _ => format!("({{ {} {first} }})", self.statement(depth)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let ty = self.pick(&TYPES);
        let right = if self.random.random() { self.number(ty, depth) } else { self.pick(&["0", "3", "127"]).into() };
        let comparison = format!("({} {} {right})", self.number(ty, depth), self.pick(&COMPARISONS));
        match self.random.random_range(0..4) {
            0 if depth > 0 => format!("({comparison} {} {})", self.pick(&["&&", "||", "^"]), self.condition(depth - 1)),
            1 => format!("(!{comparison})"),
            _ => comparison,
        }
    }

    /// Returns a statement that adds no variable to the enclosing scope.
    fn statement(&mut self, depth: u32) -> String {
        let (name, ty) = self.variable();
        let kinds = if depth == 0 { 0..2 } else { 0..8 };
        match self.random.random_range(kinds) {
            0 => format!("{name} = {};", self.number(ty, depth)),
            1 => format!("{name} {}= {};", self.pick(&["+", "^", "|"]), self.number(ty, depth)),
            2 => format!("if {} {} else {}", self.condition(depth - 1), self.block(depth - 1), self.block(depth - 1)),
            3 | 4 => self.counted_loop(depth - 1),
            5 if self.loops > 0 => {
                let (jump, label) = (self.pick(&["break", "continue"]), self.random.random_range(0..self.loops));
                format!("if {} {{ {jump} 'loop{label}; }}", self.condition(depth - 1))
            }
            5 => format!("if {} {{ return {}; }}", self.condition(depth - 1), self.number(self.result, depth - 1)),
            6 => {
                let [low, guarded, other] = [(); 3].map(|()| self.block(depth - 1));
                format!("match {name} % 4 {{ 0 | 1 => {low} 2 if {} => {guarded} _ => {other} }}", self.condition(0))
            }
            _ => self.block(depth - 1),
        }
    }

    fn counted_loop(&mut self, depth: u32) -> String {
        let ty = self.pick(&TYPES);
        let range = format!("({} % 3){}({} % 6)", self.number(ty, 0), self.pick(&["..", "..="]), self.number(ty, 0));
        let adaptors = self.pick(&["", ".rev()", ".step_by(2)", ".rev().step_by(2)", ".skip(1).take(2)"]);
        let label = self.loops;
        self.loops += 1;
        self.variables.push(("i".into(), ty));
        let body = self.block(depth);
        self.variables.pop();
        self.loops -= 1;
        format!("'loop{label}: for mut i in ({range}){adaptors} {body}")
    }

    /// Returns a block that declares one variable, which may shadow another.
    fn block(&mut self, depth: u32) -> String {
        let (name, ty) = (self.pick(&["a", "x", "y"]), self.pick(&TYPES));
        let value = self.number(ty, depth);
        self.variables.push((name.into(), ty));
        let text = format!("{{ let mut {name} = {value}; {} {} }}", self.statement(depth), self.statement(depth));
        self.variables.pop();
        text
    }

    fn function(&mut self, number: usize) -> String {
        let [a, b, c, result] = [(); 4].map(|()| self.pick(&TYPES));
        self.variables = vec![("a".into(), a), ("b".into(), b), ("c".into(), c)];
        self.result = result;
        let body = format!("{} {} ^ {}", self.statement(3), self.number(result, 3), self.number(result, 0));
        format!("fn f{number}(mut a: {a}, mut b: {b}, mut c: {c}) -> {result} {{ {body} }}\n")
    }
}

fn results_agree(seed: u64) {
    let random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut generator = FunctionGenerator { random, variables: Vec::new(), loops: 0, result: "" };
    let (mut functions, mut arms, mut calls) = (String::new(), String::new(), String::new());
    for number in 0..FUNCTIONS {
        functions += &generator.function(number);
        arms += &format!("{number} => show!(words, f{number}(words[1] as _, words[2] as _, words[3] as _)),\n");
        for _ in 0..CALLS_EACH {
            let [a, b, c] = [(); 3].map(|()| generator.pick(&ARGUMENTS));
            calls += &format!("{number} {a} {b} {c}\n");
        }
    }
    let program = |report: &str| {
        format!(
            "{functions}fn call(words: &[i64]) {{ match words[0] {{ {arms} _ => {{}} }} }}{}",
            MAIN.replace("REPORT", report)
        )
    };
    // The translation need not reproduce a panic, so a first run in Rust finds the calls that do not panic.
    let panic_filter = package(&program(
        r#"if std::panic::catch_unwind(|| call(&words)).is_ok() { eprintln!("ok {}", line.unwrap()) }"#,
    ));
    let log = panic_filter.judge(RUSTC, &panic_filter.read("src/main.rs"), &calls).stderr;
    let valid_calls: Vec<&str> = log.lines().filter_map(|line| line.strip_prefix("ok ")).collect();
    assert!(valid_calls.len() > FUNCTIONS * CALLS_EACH / 4, "only {} calls did not panic", valid_calls.len());
    // Random code has such things as `a / (b - b)`, of which compilers rightly warn.
    let allowed = ["unknown-warning-option", "div-by-zero", "tautological-compare", "bool-compare", "self-assign"];
    let compiler = strict_gxx() + &allowed.map(|warning| format!(" -Wno-{warning}")).concat();
    check_with(&compiler, &program("call(&words)"), &valid_calls.join("\n"));
}

#[test]
fn results_agree_with_the_first_seed() {
    results_agree(1);
}

#[test]
fn results_agree_with_the_second_seed() {
    results_agree(2);
}
