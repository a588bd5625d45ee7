//! Stands in for the sampler where there are no timers for one thread.

use std::io;
use std::time::Duration;

pub enum Sampler {}

impl Sampler {
    pub fn start(_: &crate::Vm, _: Duration, _: bool) -> io::Result<Sampler> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn take(&self) -> Vec<(super::Sighting, Vec<super::stacks::RawCall>)> {
        match *self {}
    }
}
