//! The values that the saved cases give the variables of `format.txt`.

use crate::problem::value::Value;

/// The values of the layout's variables, for each saved case.
pub type SampleValues = Vec<Vec<Value>>;

/// Returns every number or string that a variable holds in any of the samples.
pub fn observed(samples: &[Vec<Value>], variable: usize) -> Vec<&Value> {
    samples.iter().filter_map(|sample| sample.get(variable)).flat_map(Value::leaves).collect()
}
