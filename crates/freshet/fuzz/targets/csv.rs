//! Text of any format, with everything left to be inferred.
#![no_main]

use freshet::stream_io::ReadOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = ReadOptions::new();
    let options = match bytes.len() % 4 {
        0 => options.label_delimiter("/").live(true),
        1 => options.target("1").target("2").weight("3").target_optional(true),
        _ => options,
    };
    freshet_fuzz::read(options, bytes);
});
