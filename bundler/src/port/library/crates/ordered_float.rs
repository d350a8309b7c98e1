// Models of ordered-float. `OrderedFloat` stands for `NotNan` too, since the two agree on every value that both can
// hold. Comparisons come from the type's C++ helper, which treats a NaN as the greatest value.

#[derive(Copy)]
struct OrderedFloat<T>(T);

impl OrderedFloat<T> {
    pub fn new(value: T) -> Result<Self, Error> { if value.is_nan() { Err(Error) } else { Ok(OrderedFloat(value)) } }
    pub fn into_inner(self) -> T { self.0 }
    fn dereferenced(&'a self) -> &'a T { &self.0 }
    fn from(value: T) -> Self { OrderedFloat(value) }
    fn add(self, other: O) -> Self { OrderedFloat(self.0 + other.number()) }
    fn sub(self, other: O) -> Self { OrderedFloat(self.0 - other.number()) }
    fn mul(self, other: O) -> Self { OrderedFloat(self.0 * other.number()) }
    fn div(self, other: O) -> Self { OrderedFloat(self.0 / other.number()) }
    fn neg(self) -> Self { OrderedFloat(-self.0) }
    fn number(self) -> T { self.0 }
}

impl<T: Float> T {
    fn from(value: OrderedFloat<T>) -> T { value.0 }
    fn number(self) -> T { self }
}
