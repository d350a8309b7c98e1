//! The binary protocol between the tool and a test driver, through one file of cases and one of answers. The files are
//! in the parent of the driver's working directory, so the driver needs no path argument, and the solution has its own
//! folder and the standard streams to itself.
//!
//! Every number is 8 little-endian bytes, and a string or list is its length and then its content. The input is a
//! [`Pace`] and a time slice in nanoseconds, then for each case its size in bytes and its arguments. The output is, for
//! each case, 1, the answer and the nanoseconds that it took; then 0.

use std::io::{self, Write};
use std::time::Duration;

use crate::diff::inputs::Input;
use crate::problem::signature::{Scalar, Type};
use crate::problem::value::Value;

pub const CASES_FILE: &str = "cases";
pub const ANSWERS_FILE: &str = "answers";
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

/// A batch of inputs, encoded once for all the programs that receive it.
pub struct Cases<'a> {
    pub inputs: &'a [&'a Input],
    bytes: Vec<u8>,
}

impl<'a> Cases<'a> {
    pub fn new(inputs: &'a [&'a Input]) -> Self {
        let mut bytes = Vec::with_capacity(inputs.len() * USUAL_CASE_BYTES);
        for input in inputs {
            put_case(input, &mut bytes);
        }
        Self { inputs, bytes }
    }

    pub fn write(&self, pace: Pace, slice: Duration, file: &mut impl Write) -> io::Result<()> {
        let mut header = Vec::new();
        put_number(pace as u64, &mut header);
        put_number(slice.as_nanos().min(i64::MAX as u128) as u64, &mut header);
        file.write_all(&header)?;
        file.write_all(&self.bytes)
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
        match get_number(&mut bytes) {
            Some(1) => match get_value(&mut bytes, ty).zip(get_number(&mut bytes)) {
                Some(answer) => answers.push(answer),
                None => return Answers { answers, is_complete: false },
            },
            tag => return Answers { answers, is_complete: tag == Some(0) },
        }
    }
}

fn get_number(bytes: &mut &[u8]) -> Option<u64> {
    let (number, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u64::from_le_bytes(*number))
}

fn get_value(bytes: &mut &[u8], ty: Type) -> Option<Value> {
    let number = get_number(bytes)?;
    Some(match ty.scalar {
        _ if ty.is_list => Value::List((0..number).map(|_| get_value(bytes, ty.element())).collect::<Option<_>>()?),
        Scalar::Int | Scalar::Long => Value::Int(number as i64),
        Scalar::Double => Value::Double(f64::from_bits(number)),
        Scalar::Char => Value::Char(char::from_u32(number as u32)?),
        Scalar::Bool => Value::Bool(number != 0),
        Scalar::String => Value::Text(bytes.split_off(..number as usize)?.to_vec()),
    })
}
