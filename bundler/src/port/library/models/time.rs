// Models of clocks and durations.

#[derive(Copy)]
struct Duration { nanos: u128 }

impl Duration {
    fn ZERO() -> Self { Duration { nanos: 0 } }
    fn new(seconds: u64, nanos: u32) -> Self { Duration { nanos: seconds as u128 * 1_000_000_000 + nanos as u128 } }
    fn from_secs(count: u64) -> Self { Duration { nanos: count as u128 * 1_000_000_000 } }
    fn from_millis(count: u64) -> Self { Duration { nanos: count as u128 * 1_000_000 } }
    fn from_micros(count: u64) -> Self { Duration { nanos: count as u128 * 1000 } }
    fn from_nanos(count: u64) -> Self { Duration { nanos: count as u128 } }
    fn from_secs_f64(seconds: f64) -> Self {
        Duration { nanos: seconds as u128 * 1_000_000_000 + (seconds.fract() * 1e9).round_ties_even() as u128 }
    }
    fn from_secs_f32(seconds: f32) -> Self { Self::from_secs_f64(seconds as f64) }
    fn as_secs(&self) -> u64 { (self.nanos / 1_000_000_000) as u64 }
    fn as_millis(&self) -> u128 { self.nanos / 1_000_000 }
    fn as_micros(&self) -> u128 { self.nanos / 1000 }
    fn as_nanos(&self) -> u128 { self.nanos }
    fn subsec_nanos(&self) -> u32 { (self.nanos % 1_000_000_000) as u32 }
    fn subsec_micros(&self) -> u32 { self.subsec_nanos() / 1000 }
    fn subsec_millis(&self) -> u32 { self.subsec_nanos() / 1_000_000 }
    fn as_secs_f64(&self) -> f64 { self.as_secs() as f64 + self.subsec_nanos() as f64 / 1e9 }
    fn as_secs_f32(&self) -> f32 { self.as_secs() as f32 + self.subsec_nanos() as f32 / 1e9 }
    fn is_zero(&self) -> bool { self.nanos == 0 }
    fn add(self, other: Self) -> Self { Duration { nanos: self.nanos + other.nanos } }
    fn sub(self, other: Self) -> Self { Duration { nanos: self.nanos - other.nanos } }
    fn mul(self, times: u32) -> Self { Duration { nanos: self.nanos * times as u128 } }
    fn div(self, parts: u32) -> Self { Duration { nanos: self.nanos / parts as u128 } }
    fn saturating_sub(self, other: Self) -> Self { Duration { nanos: self.nanos.saturating_sub(other.nanos) } }
    fn add_assign(&mut self, other: Self) { self.nanos += other.nanos }
    fn sub_assign(&mut self, other: Self) { self.nanos -= other.nanos }
}

#[derive(Copy)]
struct Instant { nanos: u128 }

impl Instant {
    fn now() -> Self { Instant { nanos: steady_nanos() } }
    fn elapsed(&self) -> Duration { Duration { nanos: steady_nanos() - self.nanos } }
    fn duration_since(&self, earlier: Self) -> Duration { Duration { nanos: self.nanos.saturating_sub(earlier.nanos) } }
    fn saturating_duration_since(&self, earlier: Self) -> Duration { self.duration_since(earlier) }
    fn sub(self, earlier: Self) -> Duration { self.duration_since(earlier) }
    fn add(self, span: Duration) -> Self { Instant { nanos: self.nanos + span.nanos } }
}

#[derive(Copy)]
struct SystemTime { nanos: u128 }

impl SystemTime {
    fn UNIX_EPOCH() -> Self { SystemTime { nanos: 0 } }
    fn now() -> Self { SystemTime { nanos: system_nanos() } }
    fn elapsed(&self) -> Result<Duration, Error> { Self::now().duration_since(*self) }
    fn duration_since(&self, earlier: Self) -> Result<Duration, Error> {
        if self.nanos >= earlier.nanos { Ok(Duration { nanos: self.nanos - earlier.nanos }) } else { Err(Error) }
    }
}
