//! Writing frames as an MP4, through a pipe to ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::experiment::error::{Error, Result, WriteError};

/// H.264 as slides and browsers play it: even sides, 4:2:0, and a stated colour space.
const OUTPUT_FLAGS: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709 \
    -c:v libx264 -crf 18 -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 \
    -color_trc iec61966-2-1 -movflags +faststart -f mp4 -y";

/// Dropping it ends ffmpeg.
pub struct Mp4Writer {
    ffmpeg: Child,
    /// A file, since a pipe that nobody reads would fill and stop ffmpeg.
    messages: File,
}

impl Mp4Writer {
    /// Encodes one small frame, to find out whether ffmpeg is there and can write H.264.
    pub fn check() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let trial = || {
            let mut writer = Self::start(&folder.path().join("trial"), [16; 2], 1.0)?;
            writer.add(&[0; 3 * 16 * 16])?;
            writer.finish()
        };
        trial().map_err(|error| {
            let is_missing = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
            Error::input(match error.downcast_ref().is_some_and(is_missing) {
                true => "an MP4 needs ffmpeg, which is not on the PATH; install it, or make a GIF"
                    .into(),
                false => format!("an MP4 needs an ffmpeg that can write H.264: {error}"),
            })
        })
    }

    pub fn start(
        path: &Path,
        [width, height]: [u32; 2],
        frames_per_second: f64,
    ) -> Result<Self, WriteError> {
        // With this prefix, ffmpeg takes no name for a flag or an address.
        let mut output = OsString::from("file:");
        output.push(path);
        let (messages, mut command) = (tempfile::tempfile()?, Command::new("ffmpeg"));
        command
            .args("-loglevel error -f rawvideo -pixel_format rgb24".split_whitespace())
            .args(["-video_size", &format!("{width}x{height}")])
            .args(["-framerate", &frames_per_second.to_string(), "-i", "pipe:0"])
            .args(OUTPUT_FLAGS.split_whitespace())
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(messages.try_clone()?);
        // In a process group of its own it outlives Ctrl-C, so an interrupted run keeps its film.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        {
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(
                &mut command,
                CREATE_NEW_PROCESS_GROUP,
            );
        }
        Ok(Self { ffmpeg: command.spawn()?, messages })
    }

    pub fn add(&mut self, rgb: &[u8]) -> Result<(), WriteError> {
        let pipe = self.ffmpeg.stdin.as_mut();
        if pipe.is_some_and(|pipe| pipe.write_all(rgb).is_ok()) {
            return Ok(());
        }
        self.wait().and(Err("ffmpeg ended before the last frame".into()))
    }

    pub fn finish(mut self) -> Result<(), WriteError> {
        self.wait()
    }

    /// Closes the pipe, and waits for ffmpeg to end. Its first message names the cause of a failure.
    fn wait(&mut self) -> Result<(), WriteError> {
        let status = self.ffmpeg.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut messages = Vec::new();
        self.messages.rewind()?;
        (&self.messages).take(1000).read_to_end(&mut messages)?;
        let messages = String::from_utf8_lossy(&messages);
        let cause = messages.lines().next().map_or(status.to_string(), str::to_owned);
        Err(format!("ffmpeg failed: {cause}").into())
    }
}

impl Drop for Mp4Writer {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}
