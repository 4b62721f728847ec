//! Frame times from files, as tools write them and as people save them.

use std::sync::{Arc, Mutex};

use playproof::matrix::{Recording, Unit};
use playproof::proptest::prelude::*;
use playproof::proptest::test_runner::RngSeed;
use playproof::{Game, Outcome, Suite};

struct Listener(Arc<Mutex<Vec<f64>>>);

impl Game for Listener {
    type Input = ();
    type View = ();

    fn input(&mut self, _: &()) {}

    fn tick(&mut self, seconds: f64) {
        self.0.lock().unwrap().push(seconds);
    }

    fn view(&mut self) {}
}

/// Every frame that a script of `seconds` is given, in microseconds, or the refusal.
fn played(recording: Recording, seconds: f64) -> Result<Vec<u64>, String> {
    let frames = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&frames);
    let suite = Suite::new("file", move |_| Listener(Arc::clone(&heard)))
        .frame_rates("check", |plan| {
            plan.only([]).recorded(recording).wait(seconds).ends("anyhow", |()| true)
        });
    let result = suite.results().remove(0);
    let frames = frames.lock().unwrap().iter().map(|frame| (frame * 1e6).round() as u64).collect();
    if result.outcome == Outcome::Passed { Ok(frames) } else { Err(result.message) }
}

/// The first frames played from a file of this text, or the refusal from the file's name on.
fn read_with(text: &[u8], options: fn(Recording) -> Recording) -> Result<Vec<u64>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("frames.csv");
    std::fs::write(&path, text).unwrap();
    match played(options(Recording::file(&path)), 20.0) {
        Ok(frames) => Ok(frames.into_iter().take(4).collect()),
        Err(message) => Err(message[message.find("frames.csv").unwrap()..].to_owned()),
    }
}

fn read(text: &str) -> Result<Vec<u64>, String> {
    read_with(text.as_bytes(), |recording| recording)
}

/// Three frames, and the first again.
fn sample() -> Result<Vec<u64>, String> {
    Ok(vec![16_500, 33_250, 8_000, 16_500])
}

const TWO_PROGRAMS: &str = "Application,ProcessID,SwapChainAddress,msBetweenPresents
game.exe,7,0x1,16.5
dwm.exe,4,0x9,100
game.exe,7,0x2,8
game.exe,7,0x1,33.25
";

#[test]
fn every_usual_form_gives_the_same_frames() {
    for text in [
        "0.0165\n0.03325\n0.008\n",
        "16.5\n33.25\n8",
        "16500\n33250\n8000\n",
        "\u{feff}My laptop\r\n\r\n 16.5 ms # warm\r\n33.25ms\r\n\r\n\"8\"\r\n",
        "16,500\n33,250\n8,000\n",
        "16,5\r33,25\r8\r",
        "Frame time (ms)\n16,5\n33,25\n8\n",
        // PresentMon 1, and 2 in both its layouts.
        "Application,Dropped,msBetweenPresents\ng.exe,0,16.5\ng.exe,1,33.25\ng.exe,0,8\n",
        "\u{feff}Application,FrameTime,CPUBusy\r\ng.exe,16.5,1\r\ng.exe,33.25,NA\r\ng.exe,8,1\r\n",
        "Application,MsBetweenPresents\ng.exe,NA\ng.exe,16.5\ng.exe,33.25\ng.exe,8\n",
        // MangoHud, which once wrote microseconds.
        "os,cpu,gpu\nArch,x,y\nfps,frametime,cpu_load\n60,16.5,1\n30,33.25,1\n125,8,1\n",
        "v1\n0.6\n---SYSTEM INFO---\nos,cpu\nArch,x\nfps,frametime\n60,16500\n30,33250\n125,8000\n",
        // Through a spreadsheet.
        "Frame times;;\n;;\nFPS;FRAMETIME;\n60;16,5;\n;;\n30;33,25;\n125;8;\n",
        "fps\tframe_time\n60\t16.5\nfps\tframe_time\n30\t33.25\n125\t8\n",
        "\"fps\",\"frametime\"\n\"60\",\"16,5\"\n\"30\",\"33,25\"\n\"125\",\"8\"\n",
    ] {
        assert_eq!(read(text), sample(), "{text}");
    }
}

#[test]
fn options_settle_what_the_file_leaves_open() {
    assert_eq!(read_with(TWO_PROGRAMS.as_bytes(), |file| file.application("Game.exe")), sample());
    assert_eq!(read_with(b"n,dt\n1,16.5\n2,33.25\n3,8\n", |file| file.column("DT")), sample());
    assert_eq!(read_with(b"1\n", |file| file.unit(Unit::Seconds)), Ok(vec![1_000_000; 4]));
    assert_eq!(read("seconds\n1\n"), Ok(vec![1_000_000; 4]));
}

#[test]
fn a_bad_or_ambiguous_file_is_refused_with_the_line_and_the_cause() {
    for (text, refusal) in [
        ("", ": it has no frame times"),
        ("0\n0\n", ": every frame lasts 0, so no time would pass"),
        ("16\n\n-3\n", ":3: a frame cannot last -3"),
        ("NaN\n16\n", ":1: a frame cannot last NaN"),
        ("16\ninf\n", ":2: a frame cannot last inf"),
        ("16\nslow\n", ":2: \"slow\" is not the length of a frame"),
        ("16.5\n1,200\n", ":2: 1,200 has another decimal mark than the lines above"),
        ("16\n1,200\n", ": the comma in 1,200 may mark thousands: save the file without it"),
        ("-3 ms\n16\n", ":1: a frame cannot last -3 ms"),
        ("16 ms\n1 s\n", ":2: 1 s is in another unit than the lines above"),
        ("0.3\n", ": cannot tell the unit of frames that usually last 0.3: add `.unit(..)`"),
        ("fps\n60\n59\n", ":2: these are rates, not the lengths of frames"),
        (
            "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n",
            ": the numbers only rise, like times of day; if they are lengths of frames, say so with `.unit(..)`",
        ),
        (
            "n,dt\n1,16\n",
            ":2: no column is MsBetweenPresents or FrameTime: name one with `.column(..)`",
        ),
        ("fps,frametime\r\n60,16\r\n\r\n\r\n60\r\n", ":5: \"\" is not the length of a frame"),
        ("fps,frametime\n60,16,5\n", ":2: 3 fields under 2 headers"),
        (TWO_PROGRAMS, ": it has frames of dwm.exe, game.exe: choose with `.application(..)`"),
    ] {
        assert_eq!(read(text), Err(format!("frames.csv{refusal}")), "{text}");
    }
    let refusal = |options| read_with(TWO_PROGRAMS.as_bytes(), options).unwrap_err();
    assert_eq!(refusal(|file| file.column("dt")), "frames.csv: there is no column dt");
    assert_eq!(
        refusal(|file| file.application("gmae.exe")),
        "frames.csv: it has no frames of gmae.exe, only of dwm.exe, game.exe"
    );
    assert!(read_with(b"\xff\xfe1\0", |file| file).unwrap_err().contains("UTF-8"));
    let missing = played(Recording::file("nowhere.csv"), 1.0).unwrap_err();
    assert!(missing.starts_with("check cannot run: cannot read nowhere.csv: "), "{missing}");
}

#[test]
fn a_short_script_meets_every_frame_of_a_long_recording() {
    let mut micros = Vec::from_iter(10_000..11_000_u64);
    micros[900] = 3_000_000;
    let seconds = micros.iter().map(|&micros| micros as f64 / 1e6);
    let frames = played(Recording::seconds("long", seconds), 0.25).unwrap();
    assert_eq!(Vec::from_iter(micros.iter().filter(|frame| !frames.contains(frame))), [&0; 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_played_or_refused_by_name(
        text in "(frametime|Application|NA|ms|µs|é|16|[05.,;\"#\t\r\n -]){0,16}",
    ) {
        // A panic in the reader would be a message without the file's name.
        let _ = read_with(text.as_bytes(), |file| file.unit(Unit::Seconds));
    }
}

#[test]
fn an_application_cannot_be_chosen_in_a_table_that_names_none() {
    let read = read_with(b"Index,FrameTime\n1,16\n2,17\n", |file| file.application("game.exe"));
    assert_eq!(read, Err("frames.csv: there is no column Application".to_owned()));
}
