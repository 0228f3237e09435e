//! ARFF and KEEL text.
#![no_main]

use freshet::stream_io::{Format, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = ReadOptions::new().format(Format::Arff);
    freshet_fuzz::read(options.clone(), bytes);
    freshet_fuzz::read(options.target("2").target("3").missing("0"), bytes);
});
