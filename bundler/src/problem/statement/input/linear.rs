//! A normal form for arithmetic: a linear combination of terms over a common denominator. Different spellings of one
//! expression, such as `N + N` and `2N`, get the same form.

use super::terms::fraction;
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};
use crate::problem::statement::sentences::logic;

#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    /// The terms that are not themselves linear combinations, each with its non-zero coefficient.
    pub atoms: Vec<(Term, i128)>,
    pub constant: i128,
    denominator: i128,
}

/// Rewrites all the arithmetic in a term in its normal form, so that terms can be compared with `==`.
pub fn normal(term: &Term) -> Term {
    let is_arithmetic =
        matches!(term, Term::Node(TermHead::Arithmetic(_), _)) || matches!(term.as_call(), Some(("fraction", _)));
    match is_arithmetic.then(|| Linear::of(term)).flatten() {
        Some(linear) => linear.term(),
        None => term.map_parts(normal),
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Linear {
    pub fn number(constant: i128) -> Self {
        Self { atoms: Vec::new(), constant, denominator: 1 }
    }

    fn atom(term: Term) -> Self {
        match logic::folded(term) {
            Term::Int(number) => Self::number(number),
            term => Self { atoms: vec![(term, 1)], ..Self::number(0) },
        }
    }

    /// Converts a term to a linear combination. Returns `None` if a coefficient overflows.
    pub fn of(term: &Term) -> Option<Self> {
        let Term::Node(head, parts) = term else { return Some(Self::atom(term.clone())) };
        let sides = || Self::of(&parts[0]).zip(Self::of(&parts[1]));
        match head {
            TermHead::Arithmetic(Arithmetic::Add) => sides().and_then(|(left, right)| left.plus(&right, 1)),
            TermHead::Arithmetic(Arithmetic::Subtract) => sides().and_then(|(left, right)| left.plus(&right, -1)),
            TermHead::Arithmetic(Arithmetic::Multiply) => sides().and_then(|(left, right)| left.times(&right)),
            TermHead::Call(function) if function == "fraction" => match sides()? {
                (left, right) if right.atoms.is_empty() && right.constant > 0 => {
                    left.times(&Self { denominator: right.constant, ..Self::number(right.denominator) })
                }
                (left, right) => Some(Self::atom(fraction(left.term(), right.term()))),
            },
            _ => Some(Self::atom(term.map_parts(normal))),
        }
    }

    pub fn difference(left: &Term, right: &Term) -> Option<Self> {
        Self::of(left)?.plus(&Self::of(right)?, -1)
    }

    /// Rewrites a comparison of integers as expressions that are all `>= 0` exactly when it holds. So `a < b` gives
    /// `b - a - 1`, and `a == b` gives two. Returns `None` for `!=`.
    pub fn of_comparison(term: &Term) -> Option<Vec<Self>> {
        let Term::Node(TermHead::Compare(relation), sides) = term else { return None };
        let gap = Self::difference(&sides[1], &sides[0])?.numerator();
        let reversed = Self::number(0).plus(&gap, -1)?;
        Some(match relation {
            Relation::AtMost => vec![gap],
            Relation::Less => vec![gap.plus(&Self::number(1), -1)?],
            Relation::AtLeast => vec![reversed],
            Relation::Greater => vec![reversed.plus(&Self::number(1), -1)?],
            Relation::Equal => vec![gap, reversed],
            Relation::Unequal => return None,
        })
    }

    /// Returns `self + factor * other`, or `None` on overflow.
    pub fn plus(&self, other: &Self, factor: i128) -> Option<Self> {
        let (own, others) = (other.denominator, factor.checked_mul(self.denominator)?);
        let mut sum = self.scaled(own)?;
        let added = other.scaled(others)?;
        sum.constant = sum.constant.checked_add(added.constant)?;
        for (atom, coefficient) in added.atoms {
            match sum.atoms.iter_mut().find(|(known, _)| *known == atom) {
                Some((_, known)) => *known = known.checked_add(coefficient)?,
                None => sum.atoms.push((atom, coefficient)),
            }
        }
        sum.over(self.denominator.checked_mul(other.denominator)?)
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let product = match (self.atoms.is_empty(), other.atoms.is_empty()) {
            (true, _) => other.scaled(self.constant)?,
            (_, true) => self.scaled(other.constant)?,
            _ => Self::atom(self.numerator().term().with(Arithmetic::Multiply, other.numerator().term())),
        };
        product.over(self.denominator.checked_mul(other.denominator)?)
    }

    /// Returns the numerator multiplied by `factor`. The denominator is dropped.
    pub fn scaled(&self, factor: i128) -> Option<Self> {
        let atoms = self.atoms.iter().map(|(atom, coefficient)| Some((atom.clone(), coefficient.checked_mul(factor)?)));
        Some(Self { atoms: atoms.collect::<Option<_>>()?, ..Self::number(self.constant.checked_mul(factor)?) })
    }

    fn over(mut self, denominator: i128) -> Option<Self> {
        self.atoms.retain(|&(_, coefficient)| coefficient != 0);
        self.atoms.sort_by_cached_key(|(atom, _)| atom.to_string());
        let mut common = gcd(denominator, self.constant.checked_abs()?);
        for (_, coefficient) in &self.atoms {
            common = gcd(common, coefficient.checked_abs()?);
        }
        for (_, coefficient) in &mut self.atoms {
            *coefficient /= common;
        }
        Some(Self { constant: self.constant / common, denominator: denominator / common, ..self })
    }

    pub fn numerator(&self) -> Self {
        Self { denominator: 1, ..self.clone() }
    }

    pub fn as_whole(&self) -> Option<i128> {
        (self.atoms.is_empty() && self.denominator == 1).then_some(self.constant)
    }

    /// Splits the expression into the coefficient of `atom` and the rest. Returns `None` if `atom` is absent or also
    /// occurs inside another atom, or if there is a denominator.
    pub fn isolate(&self, atom: &Term) -> Option<(i128, Self)> {
        let mut rest = self.clone();
        let (_, coefficient) = rest.atoms.remove(self.atoms.iter().position(|(known, _)| known == atom)?);
        let is_elsewhere = rest.atoms.iter().any(|(other, _)| other.walk().any(|part| part == atom));
        (!is_elsewhere && self.denominator == 1).then_some((coefficient, rest))
    }

    pub fn rounded_down(&self) -> Term {
        let numerator = self.numerator().term();
        match (&numerator, self.denominator) {
            (_, 1) => numerator,
            (Term::Int(number), denominator) => Term::Int(number.div_euclid(denominator)),
            (_, denominator) => numerator.with(Arithmetic::Divide, Term::Int(denominator)),
        }
    }

    pub fn term(&self) -> Term {
        let multiple = |atom: &Term, factor: i128| match factor {
            1 => atom.clone(),
            _ => Term::Int(factor).with(Arithmetic::Multiply, atom.clone()),
        };
        let mut sum = None::<Term>;
        for (atom, coefficient) in &self.atoms {
            sum = Some(match sum {
                None => multiple(atom, *coefficient),
                Some(sum) if *coefficient < 0 => sum.with(Arithmetic::Subtract, multiple(atom, -coefficient)),
                Some(sum) => sum.with(Arithmetic::Add, multiple(atom, *coefficient)),
            });
        }
        let sum = sum.map_or(Term::Int(self.constant), |sum| logic::plus(sum, self.constant));
        if self.denominator == 1 { sum } else { fraction(sum, Term::Int(self.denominator)) }
    }
}
