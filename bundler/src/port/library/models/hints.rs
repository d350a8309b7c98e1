// Models of `size_hint`. No other model calls it, so these serve only the program's explicit calls.

impl<I: Users + next> I {
    fn size_hint(&self) -> (usize, Option<usize>) { (0, None) }
    fn len(&self) -> usize where I: Exact { self.size_hint().0 }
}

impl<I: Exact> I {
    fn size_hint(&self) -> (usize, Option<usize>) { (self.len(), Some(self.len())) }
}

impl Units<char> {
    fn size_hint(&self) -> (usize, Option<usize>) { (self.rest.len().div_ceil(4), Some(self.rest.len())) }
}

impl RangeFrom<T> {
    fn size_hint(&self) -> (usize, Option<usize>) { (usize::MAX, None) }
}

impl Repeat<T> {
    fn size_hint(&self) -> (usize, Option<usize>) { (usize::MAX, None) }
}

impl RepeatWith<F> {
    fn size_hint(&self) -> (usize, Option<usize>) { (usize::MAX, None) }
}

impl FromFn<F> {
    fn size_hint(&self) -> (usize, Option<usize>) { (0, None) }
}

impl Map<I, F> {
    fn size_hint(&self) -> (usize, Option<usize>) { self.iter.size_hint() }
}

impl Cloned<I> {
    fn size_hint(&self) -> (usize, Option<usize>) { self.iter.size_hint() }
}

impl Enumerate<I> {
    fn size_hint(&self) -> (usize, Option<usize>) { self.iter.size_hint() }
}

impl Rev<I> {
    fn size_hint(&self) -> (usize, Option<usize>) { self.iter.size_hint() }
}

impl Filter<I, F> {
    fn size_hint(&self) -> (usize, Option<usize>) { (0, self.iter.size_hint().1) }
}

impl FilterMap<I, F> {
    fn size_hint(&self) -> (usize, Option<usize>) { (0, self.iter.size_hint().1) }
}

impl SkipWhile<I, F> {
    fn size_hint(&self) -> (usize, Option<usize>) { (0, self.iter.size_hint().1) }
}

impl TakeWhile<I, F> {
    fn size_hint(&self) -> (usize, Option<usize>) { (0, if self.is_done { Some(0) } else { self.iter.size_hint().1 }) }
}

impl Skip<I> {
    fn size_hint(&self) -> (usize, Option<usize>) {
        let (least, most) = self.iter.size_hint();
        (least.saturating_sub(self.count), match most { Some(most) => Some(most.saturating_sub(self.count)),
            None => None })
    }
}

impl Take<I> {
    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.left == 0 { return (0, Some(0)); }
        let (least, most) = self.iter.size_hint();
        (least.min(self.left), Some(most.unwrap_or(self.left).min(self.left)))
    }
}

impl Zip<A, B> {
    fn size_hint(&self) -> (usize, Option<usize>) {
        let (left, right) = (self.left.size_hint(), self.right.size_hint());
        (left.0.min(right.0), match (left.1, right.1) { (Some(a), Some(b)) => Some(a.min(b)), (a, b) => a.or(b) })
    }
}

impl Chain<A, B> {
    fn size_hint(&self) -> (usize, Option<usize>) {
        let first: (usize, Option<usize>) = if self.has_first { self.first.size_hint() } else { (0, Some(0)) };
        let second: (usize, Option<usize>) = if self.has_second { self.second.size_hint() } else { (0, Some(0)) };
        (first.0.saturating_add(second.0), match (first.1, second.1) { (Some(a), Some(b)) => a.checked_add(b),
            _ => None })
    }
}
