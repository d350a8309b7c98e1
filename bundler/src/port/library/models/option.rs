// Models of `Option` and `Result`.

// All the model files are joined into one module, and this import puts every enum's variants in scope there.
use self::*;

#[derive(Copy)]
enum Option<T> {
    None,
    Some(T),
}

#[derive(Copy)]
enum Result<T, E> {
    Ok(T),
    Err(E),
}

impl Option<T> {
    fn is_some(&self) -> bool { matches!(*self, Some(_)) }
    fn is_none(&self) -> bool { !self.is_some() }
    fn is_some_and(self, test: F) -> bool { match self { Some(value) => test(value), None => false } }
    fn is_none_or(self, test: F) -> bool { match self { Some(value) => test(value), None => true } }
    fn unwrap(self) -> T { match self { Some(value) => value, None => unreachable() } }
    fn unwrap_unchecked(self) -> T { self.unwrap() }
    fn expect(self, _: &str) -> T { self.unwrap() }
    fn unwrap_or(self, other: T) -> T { match self { Some(value) => value, None => other } }
    fn unwrap_or_else(self, make: F) -> T { match self { Some(value) => value, None => make() } }
    fn unwrap_or_default(self) -> T { match self { Some(value) => value, None => T::default() } }
    fn map(self, f: F) -> Option<F::Output> { Some(f(self?)) }
    fn map_or(self, other: F::Output, f: F) -> F::Output { match self { Some(value) => f(value), None => other } }
    fn map_or_else(self, make: D, f: F) -> F::Output { match self { Some(value) => f(value), None => make() } }
    fn and(self, other: Option<U>) -> Option<U> { if self.is_some() { other } else { None } }
    fn and_then(self, f: F) -> F::Output { f(self?) }
    fn or(self, other: Self) -> Self { if self.is_some() { self } else { other } }
    fn or_else(self, make: F) -> Self { if self.is_some() { self } else { make() } }
    fn zip(self, other: Option<U>) -> Option<(T, U)> { Some((self?, other?)) }
    fn ok_or(self, error: E) -> Result<T, E> { match self { Some(value) => Ok(value), None => Err(error) } }
    fn ok_or_else(self, f: F) -> Result<T, F::Output> { match self { Some(value) => Ok(value), None => Err(f()) } }
    fn as_ref(&self) -> Option<&T> { match self { Some(value) => Some(value), None => None } }
    fn as_mut(&mut self) -> Option<&mut T> { match self { Some(value) => Some(value), None => None } }
    fn as_deref(&'a self) -> Option<&'a R> { match self { Some(value) => Some(&**value), None => None } }
    fn iter(&'a self) -> Once<&'a T> { match self { Some(value) => once(value), None => empty() } }
    fn into_iter(self) -> Once<T> { Once { item: self } }
    fn replace(&mut self, value: T) -> Self { replace(self, Some(value)) }
    fn take_if(&mut self, test: F) -> Self { if test(self.as_mut()?) { self.take() } else { None } }
    fn get_or_insert(&mut self, value: T) -> &mut T {
        if self.is_none() { *self = Some(value) }
        self.as_mut().unwrap()
    }
    fn get_or_insert_with(&mut self, make: F) -> &mut T {
        if self.is_none() { *self = Some(make()) }
        self.as_mut().unwrap()
    }
    fn get_or_insert_default(&mut self) -> &mut T {
        if self.is_none() { *self = Some(T::default()) }
        self.as_mut().unwrap()
    }
    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }
    fn take(&mut self) -> Self {
        let none: Self = None;
        replace(self, none)
    }
    fn xor(self, other: Self) -> Self { if self.is_none() { other } else if other.is_none() { self } else { None } }
    fn filter(self, test: F) -> Self {
        let value = self?;
        if test(&value) { Some(value) } else { None }
    }
    fn inspect(self, f: F) -> Self {
        if let Some(value) = &self { f(value) }
        self
    }
    /// `is_success` and `success` let one model, such as `try_fold`, serve both `Option` and `Result`.
    fn is_success(&self) -> bool { self.is_some() }
    fn success(value: T) -> Self { Some(value) }
}

impl Option<&'a T> {
    fn copied(self) -> Option<T> { Some(clone(self?)) }
    fn cloned(self) -> Option<T> { Some(clone(self?)) }
}

impl Option<Option<T>> {
    fn flatten(self) -> Option<T> { self? }
}

impl Option<(A, B)> {
    fn unzip(self) -> (Option<A>, Option<B>) { match self { Some((a, b)) => (Some(a), Some(b)), None => (None, None) } }
}

impl Option<Result<T, E>> {
    fn transpose(self) -> Result<Option<T>, E> { match self { Some(result) => Ok(Some(result?)), None => Ok(None) } }
}

impl &'a Option<T> {
    fn into_iter(self) -> Once<&'a T> { match self { Some(value) => once(value), None => empty() } }
}

impl Result<T, E> {
    fn is_ok(&self) -> bool { matches!(*self, Ok(_)) }
    fn is_err(&self) -> bool { !self.is_ok() }
    fn is_ok_and(self, test: F) -> bool { match self { Ok(value) => test(value), Err(_) => false } }
    fn is_err_and(self, test: F) -> bool { match self { Ok(_) => false, Err(error) => test(error) } }
    fn ok(self) -> Option<T> { match self { Ok(value) => Some(value), Err(_) => None } }
    fn err(self) -> Option<E> { match self { Ok(_) => None, Err(error) => Some(error) } }
    fn unwrap(self) -> T { match self { Ok(value) => value, Err(_) => unreachable() } }
    fn unwrap_unchecked(self) -> T { self.unwrap() }
    fn expect(self, _: &str) -> T { self.unwrap() }
    fn unwrap_err(self) -> E { match self { Ok(_) => unreachable(), Err(error) => error } }
    fn expect_err(self, _: &str) -> E { self.unwrap_err() }
    fn unwrap_or(self, other: T) -> T { match self { Ok(value) => value, Err(_) => other } }
    fn unwrap_or_else(self, make: F) -> T { match self { Ok(value) => value, Err(error) => make(error) } }
    fn unwrap_or_default(self) -> T { match self { Ok(value) => value, Err(_) => T::default() } }
    fn map(self, f: F) -> Result<F::Output, E> { Ok(f(self?)) }
    fn map_err(self, f: F) -> Result<T, F::Output> {
        match self { Ok(value) => Ok(value), Err(error) => Err(f(error)) }
    }
    fn map_or(self, other: F::Output, f: F) -> F::Output { match self { Ok(value) => f(value), Err(_) => other } }
    fn map_or_else(self, make: D, f: F) -> F::Output { match self { Ok(value) => f(value), Err(error) => make(error) } }
    fn and(self, other: Result<U, E>) -> Result<U, E> { match self { Ok(_) => other, Err(error) => Err(error) } }
    fn and_then(self, f: F) -> F::Output { f(self?) }
    fn or(self, other: Result<T, G>) -> Result<T, G> { match self { Ok(value) => Ok(value), Err(_) => other } }
    fn or_else(self, make: F) -> F::Output { match self { Ok(value) => Ok(value), Err(error) => make(error) } }
    fn as_ref(&self) -> Result<&T, &E> { match self { Ok(value) => Ok(value), Err(error) => Err(error) } }
    fn as_mut(&mut self) -> Result<&mut T, &mut E> { match self { Ok(value) => Ok(value), Err(error) => Err(error) } }
    fn as_deref(&'a self) -> Result<&'a R, &'a E> { match self { Ok(value) => Ok(&**value), Err(error) => Err(error) } }
    fn iter(&'a self) -> Once<&'a T> { match self { Ok(value) => once(value), Err(_) => empty() } }
    fn into_iter(self) -> Once<T> { Once { item: self.ok() } }
    fn inspect(self, f: F) -> Self {
        if let Ok(value) = &self { f(value) }
        self
    }
    fn is_success(&self) -> bool { self.is_ok() }
    fn success(value: T) -> Self { Ok(value) }
    fn are_equal_successes(&self, other: &Self) -> bool {
        if let Ok(own) = self && let Ok(others) = other { *own == *others } else { false }
    }
}

impl Result<&'a T, E> {
    fn copied(self) -> Result<T, E> { Ok(clone(self?)) }
    fn cloned(self) -> Result<T, E> { Ok(clone(self?)) }
}

impl Result<Option<T>, E> {
    fn transpose(self) -> Option<Result<T, E>> {
        match self { Ok(maybe) => Some(Ok(maybe?)), Err(error) => Some(Err(error)) }
    }
}

impl bool {
    fn then(self, make: F) -> Option<F::Output> { if self { Some(make()) } else { None } }
    fn then_some(self, value: T) -> Option<T> { if self { Some(value) } else { None } }
}
