//! Tests of translating input and output, threads with a large stack, and the ways in which a program ends.

use super::{check, check_program};

#[test]
fn input_is_read_whole() {
    check_program(
        "
        use std::io::Read;
        fn main() {
            let mut input = String::new();
            std::io::stdin().read_to_string(&mut input).unwrap();
            let mut numbers = input.split_ascii_whitespace().map(|word| word.parse::<i64>().unwrap());
            let count = numbers.next().unwrap() as usize;
            show!(numbers.take(count).collect::<Vec<_>>());
        }
        ",
        "3\r\n10 -20\t30",
    );
}

#[test]
fn a_line_is_appended_with_its_end() {
    check_program(
        "
        fn main() {
            let mut line = String::new();
            for _ in 0..3 { show!(std::io::stdin().read_line(&mut line).unwrap(), line); }
        }
        ",
        "a b\r\nlast",
    );
}

#[test]
fn lines_lose_their_ends() {
    check_program(
        "
        use std::io::BufRead;
        fn main() {
            let mut lines = std::io::stdin().lock().lines();
            let count: usize = lines.next().unwrap().unwrap().trim().parse().unwrap();
            for line in lines.map(Result::unwrap) { show!(count, line.chars().count()); }
        }
        ",
        "2\r\n\nné\n",
    );
}

#[test]
fn a_scanner_reads_any_type() {
    check_program(
        r#"
        use std::io::{BufRead, BufWriter, Write};
        struct Scanner<R> { reader: R, words: Vec<String> }
        impl<R: BufRead> Scanner<R> {
            fn next<T: std::str::FromStr>(&mut self) -> T {
                loop {
                    if let Some(word) = self.words.pop() { return word.parse().ok().expect("a value"); }
                    let mut line = String::new();
                    self.reader.read_line(&mut line).expect("a line");
                    self.words = line.split_whitespace().rev().map(String::from).collect();
                }
            }
        }
        fn solve(scanner: &mut Scanner<impl BufRead>, out: &mut impl Write) {
            let all: (u8, char, f64, String) = (scanner.next(), scanner.next(), scanner.next(), scanner.next());
            writeln!(out, "{all:?}").ok();
        }
        fn main() {
            let mut scanner = Scanner { reader: std::io::stdin().lock(), words: Vec::new() };
            solve(&mut scanner, &mut BufWriter::new(std::io::stdout().lock()));
        }
        "#,
        "2 x\n\n1.5 word\n",
    );
}

#[test]
fn a_macro_reads_input() {
    check_program(
        "
        macro_rules! read {
            ($words:ident, [$kind:tt; $n:expr]) => { (0..$n).map(|_| read!($words, $kind)).collect::<Vec<_>>() };
            ($words:ident, $kind:ty) => { $words.next().unwrap().parse::<$kind>().unwrap() };
        }
        fn main() {
            let input = std::io::read_to_string(std::io::stdin()).unwrap();
            let mut words = input.leak().split_whitespace();
            let count = read!(words, usize);
            show!(read!(words, [u32; count]));
        }
        ",
        "2 5 6",
    );
}

#[test]
fn bytes_are_read_one_by_one() {
    check_program(
        "
        use std::io::Read;
        fn word() -> String {
            let bytes = std::io::stdin().bytes().map(|byte| byte.unwrap() as char);
            bytes.skip_while(|c| c.is_whitespace()).take_while(|c| !c.is_whitespace()).collect()
        }
        fn main() { show!(word(), word(), word()); }
        ",
        "ab 12",
    );
}

#[test]
fn a_thread_has_the_stack_that_it_asks_for() {
    check_program(
        "
        fn depth(n: u32) -> u32 { let pad = [n; 64]; if n == 0 { 0 } else { depth(n - 1) + pad[n as usize % 64] % 2 } }
        fn main() {
            let thread = std::thread::Builder::new().stack_size(256 << 20).spawn(|| depth(100_000));
            show!(thread.unwrap().join().unwrap());
        }
        ",
        "",
    );
}

#[test]
fn an_error_from_main_is_a_failure() {
    check_program(
        "
        fn main() -> Result<(), Box<dyn std::error::Error>> {
            let mut line = String::new();
            std::io::stdin().read_line(&mut line)?;
            show!(line);
            show!(line.parse::<i32>()?);
            Ok(())
        }
        ",
        "x",
    );
}

#[test]
fn standard_error_stays_apart() {
    check_program(
        r#"
        fn main() {
            eprintln!("{:#?}", vec![1]);
            eprintln!("note {}", 1);
            show!(dbg!(1 + 1));
        }
        "#,
        "",
    );
}

#[test]
fn the_rest_of_the_input_is_appended_as_bytes() {
    check_program(
        "
        use std::io::Read;
        fn main() {
            let mut bytes = vec![1];
            std::io::stdin().read_line(&mut String::new()).unwrap();
            show!(std::io::stdin().read_to_end(&mut bytes).unwrap(), bytes);
        }
        ",
        "line\né",
    );
}

#[test]
fn the_users_exit_is_not_the_standard_librarys() {
    check(
        r#"
        fn exit(status: i32) -> ! { show!("leaving"); std::process::exit(status) }
        exit(3);
        "#,
    );
}

#[test]
fn a_byte_may_be_read_and_unwrapped() {
    check_program("use std::io::Read; fn main() { show!(std::io::stdin().bytes().next().unwrap().unwrap()); }", "a");
}

#[test]
fn a_library_reads_and_writes_through_trait_objects() {
    check_program(
        r#"
        use std::io::*;
        struct Input<'a> { source: &'a mut dyn Read, buffer: [u8; 4], at: usize, end: usize }
        impl Input<'_> {
            fn byte(&mut self) -> Option<u8> {
                if self.at == self.end { (self.at, self.end) = (0, self.source.read(&mut self.buffer).unwrap()) }
                self.at += 1;
                self.buffer[..self.end].get(self.at - 1).copied()
            }
        }
        struct Output(Box<dyn Write>);
        impl Write for Output {
            fn write(&mut self, bytes: &[u8]) -> Result<usize> { self.0.write(&bytes[..1].to_ascii_uppercase()) }
            fn flush(&mut self) -> Result<()> { self.0.flush() }
        }
        fn main() {
            let (mut real, mut fake) = (stdin(), &b"unused"[..]);
            let source: &mut dyn Read = if fake.is_empty() { &mut fake } else { &mut real };
            let (mut input, mut out) = (Input { source, buffer: [0; 4], at: 0, end: 0 }, Output(Box::new(stdout())));
            while let Some(byte) = input.byte() { out.write_fmt(format_args!("{}x", byte as char)).unwrap() }
        }
        "#,
        "one two\n",
    );
}

#[test]
fn a_file_is_read_back_after_it_is_written() {
    check_program(
        r#"
        use std::{fs::*, io::*};
        fn main() {
            { let mut out = BufWriter::new(File::create("notes.txt").unwrap()); writeln!(out, "{} a\nb", 1).unwrap(); }
            for line in BufReader::new(File::open("notes.txt").unwrap()).lines() { show!(line.unwrap()) }
            show!(File::open("missing.txt").is_err(), std::fs::read_to_string("notes.txt").unwrap());
        }
        "#,
        "",
    );
}

#[test]
fn time_goes_on() {
    check_program(
        r#"
        use std::time::*;
        fn main() {
            let (start, limit) = (Instant::now(), Duration::from_millis(2) + Duration::from_secs_f64(0.001));
            while start.elapsed() < limit {}
            show!(start.elapsed() >= limit, limit.as_micros(), SystemTime::now() > UNIX_EPOCH);
        }
        "#,
        "",
    );
}

#[test]
fn numbers_are_read_from_the_stream_across_any_space() {
    let program = "fn main() {
        let text = std::io::read_to_string(std::io::stdin()).unwrap();
        let mut words = text.split_whitespace();
        let count: usize = words.next().unwrap().parse().unwrap();
        show!(count, words.map(|word| word.parse::<i64>().unwrap()).collect::<Vec<_>>());
    }";
    assert!(check_program(program, "3\u{a0}+4\r\n-5\u{3000} 6\u{2028}").contains("cin >> value"));
}

#[test]
fn the_environment_is_read() {
    check(
        r#"
        show!(std::env::var("PATH").is_ok_and(|path| path.contains('/')), std::env::var("NO_SUCH_VARIABLE").ok());
        "#,
    );
}

#[test]
fn a_file_is_opened_only_if_its_path_exists() {
    check(
        r#"
        let path = std::path::Path::new("made.txt");
        show!(path.exists(), std::fs::File::open(path).is_ok());
        std::fs::File::create(path).unwrap();
        show!(path.exists(), std::fs::File::open(path).is_ok());
        "#,
    );
}
