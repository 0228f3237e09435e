//! Pipes and memory.

use crate::*;
use std::io::{self, Read};
use std::sync::mpsc::{Receiver, channel};
use stream_io::stream_core::{Batch, Schema};

/// Fails where a real pipe would wait.
struct Pipe(Receiver<&'static str>, &'static [u8]);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_empty() {
            self.1 = self.0.try_recv().map_err(|_| io::Error::other("read ahead"))?.as_bytes();
        }
        self.1.read(buffer)
    }
}

#[test]
fn a_live_reader_returns_each_row_as_it_arrives() {
    let arff = "@relation r\n@attribute x1 real\n@attribute y {0,1}\n@data\n";
    for (opening, first) in [("x1,y\r\n", "1,0\r\n"), (arff, "1,0\n"), ("1,0\n", "")] {
        let (send, receive) = channel();
        let options =
            ReadOptions::new().live(true).continuing(Schema::numeric(1, 2).unwrap(), None);
        send.send(opening).unwrap();
        let mut reader = options.from_reader("pipe", Pipe(receive, b"")).unwrap();
        let mut batch = Batch::default();
        for (text, values) in
            [(first, &[1.0][..]), ("2,1\r\n3,\r\n\r\n4", &[2.0, 3.0]), ("5,0\r", &[45.0])]
        {
            if !text.is_empty() {
                send.send(text).unwrap();
            }
            reader.read_batch(&mut batch, 100).unwrap();
            assert_eq!(batch.rows().values(), values);
        }
    }
}

#[test]
fn bytes_may_arrive_one_at_a_time() {
    struct Drip(Cursor<Vec<u8>>);
    impl Read for Drip {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }
    let text = format!("\u{feff}x,k,y\r\n{}2,\"é\r\nb\",q\r\nbad,a,p", "1,a,p\r\n".repeat(1100));
    let options = ReadOptions::new().skip_bad_rows(true);
    let mut reader = options.from_reader("drip", Drip(Cursor::new(text.into()))).unwrap();
    assert_eq!(rest(&mut reader)[1099..], ["1|a|p", "2|é\nb|q"]);
    assert_mentions(&reader.summary().skipped_examples[0], &["line 1104"]);
}

#[test]
fn the_steady_state_allocates_nothing() {
    let block = "1.5,a,2024-01-31,p\nNA,\"b, c\",,q\n 3 ,?,2024-02-01 10:00,\n";
    let mut reader = open(&ReadOptions::new(), format!("x,k,t,y\n{}", block.repeat(20_000)));
    let mut batch = Batch::default();
    for _ in 0..100 {
        reader.read_batch(&mut batch, 100).unwrap();
    }
    let ((), usage) =
        stream_checks::measure(|| while reader.read_batch(&mut batch, 100).unwrap() > 0 {});
    assert_eq!(usage.allocations, 0);
}
