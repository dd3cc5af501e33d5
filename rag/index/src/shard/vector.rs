//! A vector as one signed byte for each dimension, followed by the float that scales them.
//!
//! A scan is bound by memory, so a quarter of the bytes takes a quarter of the time. The rounding
//! moves a cosine by about 0.001.

pub type Vector = Vec<u8>;

const SCALE_BYTES: usize = 4;

/// The bytes of a vector with so many dimensions.
pub fn size(dimensions: usize) -> usize {
    dimensions + SCALE_BYTES
}

/// The result has length 1, or is all zeros.
pub fn quantise(floats: &[f32]) -> Vector {
    let largest = floats
        .iter()
        .fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs()));
    let round = |x: &f32| (x / largest * 127.0 + 0.5f32.copysign(*x)) as i8 as u8;
    let mut bytes = Vec::with_capacity(size(floats.len()));
    bytes.extend(floats.iter().map(round));
    let scale = match plain_dot(&bytes, &bytes) {
        0 => 0.0,
        squares => (squares as f32).sqrt().recip(),
    };
    bytes.extend(scale.to_le_bytes());
    bytes
}

#[inline(always)]
fn parts(vector: &[u8]) -> (&[u8], f32) {
    let split = vector.split_last_chunk::<SCALE_BYTES>();
    split.map_or((&[], 0.0), |(bytes, scale)| {
        (bytes, f32::from_le_bytes(*scale))
    })
}

#[inline(always)]
fn cosine_by(dot: impl Fn(&[u8], &[u8]) -> i32, a: &[u8], b: &[u8]) -> f32 {
    let ((a, a_scale), (b, b_scale)) = (parts(a), parts(b));
    dot(a, b) as f32 * (a_scale * b_scale)
}

pub fn cosine(a: &[u8], b: &[u8]) -> f32 {
    let mut result = [0.0];
    cosines(a, b, &mut result);
    result[0]
}

/// Compares `query` with each of `rows`, which lie end to end.
pub fn cosines(query: &[u8], rows: &[u8], results: &mut [f32]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2, which is all that the function asks.
        #[allow(unsafe_code)]
        return unsafe { avx2::cosines(query, rows, results) };
    }
    for (row, result) in rows.chunks_exact(query.len()).zip(results) {
        *result = cosine_by(plain_dot, query, row);
    }
}

/// Asks for a vector's memory, so that the waits for several vectors overlap.
#[inline]
pub fn prefetch(vector: &[u8]) {
    const CACHE_LINE: usize = 64;
    for line in vector.chunks(CACHE_LINE) {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        std::hint::black_box(line[0]);
    }
}

/// The compiler turns this into SSE2 or NEON.
#[inline(always)]
fn plain_dot(a: &[u8], b: &[u8]) -> i32 {
    let products = a
        .iter()
        .zip(b)
        .map(|(a, b)| i32::from(*a as i8) * i32::from(*b as i8));
    products.fold(0, i32::wrapping_add)
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[target_feature(enable = "avx2")]
    pub fn cosines(query: &[u8], rows: &[u8], results: &mut [f32]) {
        for (row, result) in rows.chunks_exact(query.len()).zip(results) {
            *result = super::cosine_by(|a, b| dot(a, b), query, row);
        }
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    fn dot(a: &[u8], b: &[u8]) -> i32 {
        // SAFETY: both types are 32 bytes, and every bit pattern is valid in each.
        let load = |bytes: &[u8; 32]| unsafe { transmute::<[u8; 32], __m256i>(*bytes) };
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
        let mut sums = _mm256_setzero_si256();
        for (a, b) in a.iter().zip(b) {
            let (a, b) = (load(a), load(b));
            // One factor must be unsigned, so its sign moves to the other. No byte is -128.
            let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(a), _mm256_sign_epi8(b, a));
            sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
        }
        // SAFETY: as above.
        let lanes = unsafe { transmute::<__m256i, [i32; 8]>(sums) };
        lanes
            .into_iter()
            .fold(super::plain_dot(a_rest, b_rest), i32::wrapping_add)
    }
}
