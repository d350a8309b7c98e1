// XorGame (TCO12 Championship Round).
// Reads pairs `S E`, quoted or not, and prints one answer a line.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    match answer_all() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn answer_all() -> Result<(), Box<dyn Error>> {
    let input = io::read_to_string(io::stdin())?;
    let words: Vec<&str> = input.trim_start_matches('\u{feff}').split_whitespace().map(unquote).collect();
    let mut out = BufWriter::new(io::stdout().lock());
    for (number, pair) in (1..).zip(words.chunks(2)) {
        let &[start, target] = pair else {
            return Err(format!("pair {number}: S has no E after it").into());
        };
        // The arena's signature has no room for an error, so bad input is turned away first.
        xor_game::check(start, target).map_err(|error| format!("pair {number}: {error}"))?;
        writeln!(out, "{}", xor_game::arena::play(start, target))?;
    }
    Ok(out.flush()?)
}

fn unquote(word: &str) -> &str {
    word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(word)
}
