//! The micro-tile: the part of a matrix product whose sums stay in registers.

/// Covers the `$count` vector columns of a product with strips, and runs `$body` on each with the
/// constant `$N` as its width. The last comes first, so that lanes which spill past the end of a
/// row can be overwritten.
macro_rules! strips {
    ($V:ty, $count:expr, |$N:ident, $column:ident| $body:expr) => {
        let mut $column: usize = $count;
        while $column > 0 {
            if const { <$V>::REGISTERS > 1 } || $column == 1 {
                strips!(@ 1, $N, $column, $body)
            } else if $column == 2 {
                strips!(@ 2, $N, $column, $body)
            } else if $column == 3 || $column == 5 {
                strips!(@ 3, $N, $column, $body)
            } else {
                strips!(@ 4, $N, $column, $body)
            }
        }
    };
    (@ $width:literal, $N:ident, $column:ident, $body:expr) => {{
        const $N: usize = $width;
        $column -= $N;
        $body
    }};
}

/// Covers the rows of a strip of width `$N` with micro-tiles, and runs `$body` on each with the
/// constant `$M` as its height.
///
/// 8 × 2, 6 × 3 and 6 × 4 sums fit AVX-512's 32 registers; 6 × 1 fills 12 of AVX2's 16, and 24 of
/// NEON's 32.
macro_rules! micro_tiles {
    ($V:ty, $N:ident, $count:expr, |$M:ident, $row:ident| $body:expr) => {
        let (mut $row, count): (usize, usize) = (0, $count);
        if const { <$V>::REGISTERS == 1 && $N <= 2 } {
            micro_tiles!(@ 8, $M, $row, while count - $row >= 8, $body);
        } else if const { <$V>::REGISTERS <= 2 || cfg!(target_arch = "aarch64") } {
            // Two micro-tiles of four are quicker than one of six and one of two.
            micro_tiles!(@ 6, $M, $row, while count - $row >= 6 && count - $row != 8, $body);
        }
        if const { <$V>::REGISTERS <= 2 || cfg!(target_arch = "aarch64") } {
            micro_tiles!(@ 4, $M, $row, while count - $row >= 4, $body);
            micro_tiles!(@ 2, $M, $row, if count - $row >= 2, $body);
        } else {
            micro_tiles!(@ 2, $M, $row, while count - $row >= 2, $body);
        }
        micro_tiles!(@ 1, $M, $row, if count > $row, $body);
        debug_assert_eq!($row, count);
    };
    (@ $height:literal, $M:ident, $row:ident, $keyword:tt $fits:expr, $body:expr) => {
        $keyword $fits {
            const $M: usize = $height;
            $body;
            $row += $M;
        }
    };
}
pub(crate) use {micro_tiles, strips};
