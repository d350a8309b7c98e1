//! The binary protocol between the tool and a test driver, through one file of cases and one of answers. The files are
//! in the parent of the driver's working directory, so the solution has its own folder and the standard streams to
//! itself. All the drivers of a batch read the one file `cases`. Environment variables give each its [`Pace`], its time
//! slice in nanoseconds, and the path of its answers.
//!
//! Every number is 8 little-endian bytes, and a string or list is its length and then its content. The input is, for
//! each case, its size in bytes and its arguments. The output is, for each case, 1, the answer and the nanoseconds that
//! it took; then 0.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tempfile::TempDir;

use crate::diagnostic::Result;
use crate::diff::inputs::Input;
use crate::host::cache;
use crate::problem::signature::{Scalar, Type};
use crate::problem::value::Value;

const USUAL_CASE_BYTES: usize = 128;
/// The size of the smallest encoded answer: a tag, one number and the elapsed nanoseconds.
const LEAST_ANSWER_BYTES: usize = 24;

/// How a driver runs its cases, and how often it flushes their answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// All cases run in one process, and answers are flushed every few milliseconds.
    Batched = 0,
    /// Each answer is flushed at once, so that a crash shows which case caused it.
    Careful = 1,
    /// Each case runs in a process that has run no other. The driver forks for each case where it can, which is far
    /// quicker than starting it again. Where it cannot fork, it stops after one case.
    Isolated = 2,
    /// The driver runs one case, exactly as the judge calls it.
    Fresh = 3,
}

/// A batch of inputs, written once to a scratch folder for all the programs that receive it.
pub struct Cases<'a> {
    pub inputs: &'a [&'a Input],
    folder: TempDir,
    /// How many drivers have been set up for these cases. The count names each one's folder and answers.
    drivers: AtomicUsize,
}

impl<'a> Cases<'a> {
    pub fn write(inputs: &'a [&'a Input]) -> Result<Self> {
        let mut bytes = Vec::with_capacity(inputs.len() * USUAL_CASE_BYTES);
        for input in inputs {
            put_case(input, &mut bytes);
        }
        let folder = cache::scratch()?;
        fs_err::write(folder.path().join("cases"), bytes)?;
        Ok(Self { inputs, folder, drivers: AtomicUsize::new(0) })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Sets up a driver's command to run these cases, in a new empty folder. Returns the file that it will answer in.
    pub fn set_up(&self, driver: &mut Command, pace: Pace, slice: Duration) -> Result<PathBuf> {
        let number = self.drivers.fetch_add(1, Ordering::Relaxed);
        let (own_folder, answers) = (self.folder().join(format!("run-{number}")), format!("answers-{number}"));
        fs_err::create_dir(&own_folder)?;
        driver.current_dir(own_folder);
        driver.env("CARGO_ARENA_PACE", (pace as u8).to_string());
        driver.env("CARGO_ARENA_SLICE", slice.as_nanos().min(i64::MAX as u128).to_string());
        // The path is relative, because the C library on Windows may not be able to spell the user's home folder.
        driver.env("CARGO_ARENA_ANSWERS", format!("../{answers}"));
        Ok(self.folder().join(answers))
    }
}

fn put_number(number: u64, bytes: &mut Vec<u8>) {
    bytes.extend_from_slice(&number.to_le_bytes());
}

fn put_case(args: &[Value], bytes: &mut Vec<u8>) {
    let start = bytes.len();
    put_number(0, bytes);
    for arg in args {
        put_value(arg, bytes);
    }
    let size = (bytes.len() - start - 8) as u64;
    bytes[start..start + 8].copy_from_slice(&size.to_le_bytes());
}

fn put_value(value: &Value, bytes: &mut Vec<u8>) {
    match value {
        Value::Int(number) => put_number(*number as u64, bytes),
        Value::Double(number) => put_number(number.to_bits(), bytes),
        Value::Char(character) => put_number((*character).into(), bytes),
        Value::Bool(truth) => put_number((*truth).into(), bytes),
        Value::Text(text) => {
            put_number(text.len() as u64, bytes);
            bytes.extend_from_slice(text);
        }
        Value::List(items) => {
            put_number(items.len() as u64, bytes);
            for item in items {
                put_value(item, bytes);
            }
        }
    }
}

pub struct Answers {
    /// Each answer that was written in full, with the nanoseconds that its call took.
    pub answers: Vec<(Value, u64)>,
    /// Whether the driver ended normally, having run out of cases or used up its time slice.
    pub is_complete: bool,
}

pub fn get_answers(mut bytes: &[u8], ty: Type) -> Answers {
    let mut answers = Vec::with_capacity(bytes.len() / LEAST_ANSWER_BYTES);
    loop {
        let tag = get_number(&mut bytes);
        if tag != Some(1) {
            return Answers { answers, is_complete: tag == Some(0) };
        }
        let value = if ty.is_list {
            get_list(&mut bytes, ty.scalar).map(Value::List)
        } else {
            get_scalar(&mut bytes, ty.scalar)
        };
        let (Some(value), Some(nanoseconds)) = (value, get_number(&mut bytes)) else {
            return Answers { answers, is_complete: false };
        };
        answers.push((value, nanoseconds));
    }
}

fn get_number(bytes: &mut &[u8]) -> Option<u64> {
    let (number, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u64::from_le_bytes(*number))
}

fn get_list(bytes: &mut &[u8], element: Scalar) -> Option<Vec<Value>> {
    (0..get_number(bytes)?).map(|_| get_scalar(bytes, element)).collect()
}

/// Decodes one scalar. It is inlined because copying a returned `Value` takes several times as long as decoding it.
#[inline(always)]
fn get_scalar(bytes: &mut &[u8], scalar: Scalar) -> Option<Value> {
    let number = get_number(bytes)?;
    Some(match scalar {
        Scalar::Int | Scalar::Long => Value::Int(number as i64),
        Scalar::Double => Value::Double(f64::from_bits(number)),
        Scalar::Char => Value::Char(char::from_u32(number as u32)?),
        Scalar::Bool => Value::Bool(number != 0),
        Scalar::String => Value::Text(bytes.split_off(..number as usize)?.to_vec()),
    })
}
