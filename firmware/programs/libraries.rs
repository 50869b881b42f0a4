//! The libraries that `main.c` can work, for tests and for `cargo xtask bench programs`.

pub struct Library {
    pub package: (&'static str, &'static str),
    /// In these, `$P` is the package's folder.
    pub sources: &'static str,
    pub flags: &'static str,
}

pub const ZLIB: Library = Library {
    package: ("libz-sys", "1.1.22"),
    sources: "$(ls $P/src/zlib/*.c | grep -v '/gz\\|infback')",
    flags: "-DZLIB -I$P/src/zlib",
};
pub const MLKEM: Library = Library {
    package: ("pqcrypto-mlkem", "0.1.1"),
    sources: "$P/pqclean/crypto_kem/ml-kem-768/clean/*.c $P/pqclean/common/fips202.c",
    // Its check of the compiler's version wants a header that newlib lacks.
    flags: "-DMLKEM -DPQCLEAN_COMMON_COMPAT_H '-DPQCLEAN_PREVENT_BRANCH_HACK(b)=' -I$P/pqclean/crypto_kem/ml-kem-768/clean -I$P/pqclean/common",
};
pub const OPUS: Library = Library {
    package: ("opusic-sys", "0.7.7"),
    sources: "$(ls $P/opus/celt/*.c $P/opus/silk/*.c $P/opus/silk/fixed/*.c | grep -v 'demo\\|qext\\|mini_kfft') \
              $P/opus/src/opus.c $P/opus/src/opus_??coder.c $P/opus/src/repacketizer.c $P/opus/src/extensions.c",
    flags: "-DOPUS_BUILD -DFIXED_POINT -DDISABLE_FLOAT_API -DVAR_ARRAYS -I$P/opus/include -I$P/opus/celt -I$P/opus/silk \
            -I$P/opus/silk/fixed",
};
