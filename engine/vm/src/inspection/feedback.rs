//! What an instruction's feedback says, as a list of facts.

use gearbox_bytecode::{Instruction, Operand, Pc};
use serde::Serialize;

use crate::cache::{CacheId, CallSite, ElementFlags, ElementSite, PropertyCache, Seen, Targets};
use crate::{Code, Gc, Vm};

/// How many shapes a cache has had to serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CacheState {
    /// Not run yet, or cleared because a prototype or a dictionary changed.
    Empty,
    Monomorphic,
    Polymorphic,
    /// It has met an access that no case can describe.
    Uncacheable,
    Megamorphic,
}

impl CacheState {
    pub(super) fn of(cache: &PropertyCache) -> CacheState {
        match cache.used().len() {
            _ if cache.is_megamorphic => CacheState::Megamorphic,
            _ if cache.is_incomplete => CacheState::Uncacheable,
            0 => CacheState::Empty,
            1 => CacheState::Monomorphic,
            _ => CacheState::Polymorphic,
        }
    }
}

/// One thing that an instruction has met.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// By number.
    Shape(usize),
    /// A load of an element found none.
    Hole,
    Other(String),
}

const TYPES: [(Seen, &str); 7] = [
    (Seen::INT32, "int32"),
    (Seen::DOUBLE, "double"),
    (Seen::STRING, "string"),
    (Seen::IDENTITY, "object"),
    (Seen::NULLISH, "null or undefined"),
    (Seen::BOOLEAN, "boolean"),
    (Seen::BIGINT, "BigInt"),
];

pub(super) fn type_names(seen: Seen) -> impl Iterator<Item = &'static str> {
    TYPES.into_iter().filter(move |&(flag, _)| seen.contains(flag)).map(|(_, name)| name)
}

pub(super) fn cache_of(instruction: &Instruction) -> Option<CacheId> {
    use Instruction::*;
    match *instruction {
        GetProperty { site, .. } | SetProperty { site, .. } | DefineProperty { site, .. } => {
            Some(CacheId::Property(site.0))
        }
        GetElement { site, .. } | SetElement { site, .. } | DefineElement { site, .. } => {
            Some(CacheId::Element(site.0))
        }
        _ => None,
    }
}

pub(super) fn cache(code: &Code, id: CacheId) -> Option<&PropertyCache> {
    match id {
        CacheId::Property(site) => Some(&code.properties[site as usize]),
        CacheId::Element(site) => code.elements[site as usize].named.as_deref(),
        CacheId::Global(_) | CacheId::InstanceOf(_) => None,
    }
}

fn other(text: impl Into<String>) -> Fact {
    Fact::Other(text.into())
}

fn element_facts(site: &ElementSite, is_load: bool) -> impl Iterator<Item = Fact> {
    let flags = [
        (ElementFlags::HOLE, if is_load { Fact::Hole } else { other("a store to a missing element") }),
        (ElementFlags::GROWS, other("a store past the end")),
        (ElementFlags::DOUBLE_INDEX, other("a double as index")),
        (ElementFlags::NAMED, other("a name as key")),
        (ElementFlags::OTHER, other("an unusual key or receiver")),
    ];
    let flags = flags.into_iter().filter(|(flag, _)| site.flags.contains(*flag)).map(|(_, fact)| fact);
    site.seen_kinds().map(|kind| other(format!("{kind:?} elements"))).chain(flags)
}

impl Vm {
    /// The feedback of one instruction of linked code. Arithmetic that never ran looks as if it had met only int32s.
    pub fn feedback(&mut self, code: Gc<Code>, pc: Pc) -> Vec<Fact> {
        use Instruction::*;
        let (instruction, mut seen) = (code.bytecode().instructions[pc.index()], code.types[pc.index()]);
        let mut facts = Vec::new();
        if let Some(cache) = cache_of(&instruction).and_then(|id| cache(&code, id)) {
            facts.extend(cache.used().iter().map(|case| Fact::Shape(self.shape_number(case.shape(self)))));
            facts.extend(cache.is_megamorphic.then(|| other("too many shapes")));
            facts.extend(cache.is_incomplete.then(|| other("an access that cannot be cached")));
        }
        let is_arithmetic = instruction.as_binary().is_some() || instruction.as_unary().is_some();
        match instruction {
            GetElement { site, .. } => facts.extend(element_facts(&code.elements[site.index()], true)),
            SetElement { site, .. } | DefineElement { site, .. } => {
                facts.extend(element_facts(&code.elements[site.index()], false));
            }
            Call { site, .. } | CallMethod { site, .. } | Construct { site, .. } | InstanceOf { site, .. } => {
                facts.extend(self.call_facts(&code.calls[site.index()]));
            }
            NewArray { site, .. } => facts.push(other(format!("{:?} elements", code.arrays[site.index()].kind()))),
            Compare { .. } | JumpIfCompare { .. } | JumpIfCompareInt { .. } if seen.is_empty() => seen = Seen::INT32,
            _ if is_arithmetic && (seen - Seen::WIDE_RESULT).is_empty() => seen |= Seen::INT32,
            _ => {}
        }
        facts.extend(type_names(seen).map(other));
        facts.extend(
            (is_arithmetic && seen == Seen::INT32 | Seen::WIDE_RESULT).then(|| other("a result that is no int32")),
        );
        facts
    }

    fn call_facts(&self, site: &CallSite) -> impl Iterator<Item = Fact> {
        let more = match site.targets {
            Targets::Listed => None,
            Targets::SameCode => Some(other("other closures of it")),
            Targets::Many => Some(other("too many targets")),
        };
        site.first.into_iter().chain(site.others(self)).map(|target| other(self.name_of(target))).chain(more)
    }

    /// An instruction's bytes in memory, with nothing for padding.
    pub fn instruction_bytes(mut instruction: Instruction) -> [Option<u8>; size_of::<Instruction>()] {
        fn bytes_of<T: ?Sized>(value: &T) -> &[u8] {
            // SAFETY: only operands come here. They are integers, flags and enums without fields, so have no padding.
            unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of_val(value)) }
        }
        let (mut bytes, start) = ([None; _], std::ptr::from_ref(&instruction).addr());
        bytes[0] = Instruction::NAMES.iter().position(|&name| name == instruction.name()).map(|opcode| opcode as u8);
        instruction.visit_operands(|_, operand| {
            let own = match operand {
                Operand::Output(reg) | Operand::Input(reg) => bytes_of(reg),
                Operand::Inputs(list) => bytes_of(list),
                Operand::Target(target) => bytes_of(target),
                Operand::Targets(table) => bytes_of(table),
                Operand::Constant(constant) => bytes_of(constant),
                Operand::Immediate(value) => bytes_of(value),
            };
            bytes[own.as_ptr().addr() - start..].iter_mut().zip(own).for_each(|(byte, &own)| *byte = Some(own));
        });
        bytes
    }
}
