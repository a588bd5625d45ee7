//! The cell sizes that share a block.

/// Every multiple of 8 up to 128, then four steps to each doubling.
pub const SIZES: [u32; 41] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 160, 192, 224, 256, 320, 384, 448, 512, 640, 768,
    896, 1024, 1280, 1536, 1816, 2048, 2520, 2976, 3640, 4096, 4680, 5456, 6552, 8192, 10920, 16384,
];

/// Anything larger gets blocks of its own.
pub const MAX_SMALL_BYTES: usize = SIZES[SIZES.len() - 1] as usize;

static CLASS_BY_WORDS: [u8; MAX_SMALL_BYTES / 8 + 1] = {
    let mut table = [0; MAX_SMALL_BYTES / 8 + 1];
    let (mut words, mut class) = (0, 0);
    while words < table.len() {
        if words * 8 > SIZES[class] as usize {
            class += 1;
        }
        table[words] = class as u8;
        words += 1;
    }
    table
};

/// The index and size of the smallest class that holds `bytes`, if one does.
#[inline(always)]
pub fn size_class(bytes: usize) -> Option<(usize, usize)> {
    let words = bytes.div_ceil(8).max(2);
    if words <= 16 {
        return Some((words - 2, words * 8));
    }
    let class = usize::from(*CLASS_BY_WORDS.get(words)?);
    Some((class, SIZES[class] as usize))
}
