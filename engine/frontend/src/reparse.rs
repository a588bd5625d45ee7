//! Drops the syntax trees of older `eval` code.
//!
//! A tree is some thirty times the size of its source, and one surviving closure would keep all of it. Parsing gives
//! the same numbers to the same functions every time, so a tree that is needed after all is just made again. It then
//! stays, so no source is parsed more than twice.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use gearbox_bytecode::{Source, SyntaxError};

use crate::scopes::Goal;
use crate::unit::Unit;

/// How much source keeps its trees.
const RECENT_BYTES: usize = 128 << 10;
/// What the smallest tree takes, in bytes of source.
const MIN_BYTES: usize = 512;

/// The code of an indirect `eval`, which depends on nothing around it.
pub(crate) struct Reparsable {
    source: Arc<Source>,
    unit: RefCell<Option<Rc<Unit>>>,
}

impl Reparsable {
    pub fn unit(self: &Rc<Self>) -> Result<Rc<Unit>, SyntaxError> {
        if let Some(unit) = &*self.unit.borrow() {
            return Ok(unit.clone());
        }
        let mut unit = Unit::parse(self.source.clone(), Goal::IndirectEval, None)?;
        Rc::get_mut(&mut unit).expect("it is new").reparsable = Rc::downgrade(self);
        self.unit.replace(Some(unit.clone()));
        Ok(unit)
    }
}

/// The `eval` code of one engine that still has its first tree, oldest first, each with its size.
#[derive(Default)]
pub struct RecentTrees {
    queue: VecDeque<(Weak<Reparsable>, usize)>,
    bytes: usize,
}

impl RecentTrees {
    pub(crate) fn add(&mut self, source: Arc<Source>) -> Rc<Reparsable> {
        let bytes = source.text.len().max(MIN_BYTES);
        self.bytes += bytes;
        while self.bytes > RECENT_BYTES
            && let Some((oldest, bytes)) = self.queue.pop_front()
        {
            self.bytes -= bytes;
            drop(oldest.upgrade().map(|oldest| oldest.unit.take()));
        }
        let reparsable = Rc::new(Reparsable { source, unit: RefCell::default() });
        self.queue.push_back((Rc::downgrade(&reparsable), bytes));
        reparsable
    }
}
