//! Pictures and animations, drawn off screen by the window's own renderer.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use wgpu::{TextureFormat, TextureUsages};

use super::{Camera, Follow, Look, Picture, Renderer, Viewpoint};
use crate::engine::Engine;
use crate::engine::gpu::{Commands, Gpu, Purpose};
use crate::error::{Error, Result, bad_input};
use crate::format::open_atomically;
use crate::universe::Point;

pub const MAX_SIDE: u32 = 8192;
pub const MAX_FRAMES: u32 = 10_000;

/// The pixels of each frame, drawn as they are asked for.
type Frames<'a> = &'a mut dyn Iterator<Item = io::Result<Vec<u8>>>;

/// A texture to draw into and read back.
pub struct Canvas {
    gpu: Gpu,
    renderer: Renderer,
    target: wgpu::TextureView,
    /// For a picture with three dimensions.
    pub viewpoint: Viewpoint,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        checked_size(Point::new(size[0].into(), size[1].into()))?;
        let format = TextureFormat::Rgba8Unorm;
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = gpu.texture("a picture", size, format, usage)?;
        Ok(Self { gpu: gpu.clone(), renderer: Renderer::new(gpu, format)?, target, viewpoint: Viewpoint::default() })
    }

    /// The commands that draw a new picture, or the last one again.
    pub fn draw(&mut self, picture: Option<&Picture>, camera: &Camera, look: &Look) -> Result<Commands> {
        let mut commands = self.gpu.commands();
        if let Some(picture) = picture {
            self.renderer.update(picture, &mut commands)?;
        }
        self.renderer.draw(&mut commands, &self.target, [0.0; 2], camera, look)?;
        self.renderer.draw_3d(&mut commands, &self.target, [[0.0; 2], camera.size], &self.viewpoint, look)?;
        Ok(commands)
    }

    /// Red, green and blue bytes, in reading order.
    pub fn pixels(&mut self, picture: &Picture, look: &Look) -> Result<Vec<u8>> {
        let mut commands = self.draw(Some(picture), &picture.camera, look)?;
        let texture = self.target.texture();
        let width = texture.width() as usize;
        let stride = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = stride as usize * texture.height() as usize;
        let buffer = self.gpu.lease(Purpose::Storage, bytes)?;
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        commands.encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        let padded: Vec<[u8; 4]> = commands.read(&buffer, bytes / 4)?;
        let pixels = padded.chunks(stride as usize / 4).flat_map(|row| &row[..width]);
        Ok(pixels.flat_map(|&[r, g, b, _]| [r, g, b]).collect())
    }
}

/// The width and height of a picture, if one can be that size.
pub fn checked_size(Point { x: width, y: height }: Point) -> Result<[u32; 2]> {
    if width.min(height) < 1 || width.max(height) > MAX_SIDE.into() {
        return Err(bad_input!(
            "a picture of {width} x {height} is past the limit: each side is from 1 to {MAX_SIDE} pixels"
        ));
    }
    Ok([width as u32, height as u32])
}

/// What to draw, and where to put it. The extension picks the format: `.png` or `.apng`, or `.gif`.
#[derive(Debug, Clone)]
pub struct Export {
    pub path: PathBuf,
    pub camera: Camera,
    pub follow: Follow,
    pub look: Look,
    pub viewpoint: Viewpoint,
    pub frames: u32,
    pub generations_per_frame: u64,
    pub frames_per_second: u16,
}

impl Export {
    /// The extension, if it is one that can be written.
    pub fn extension(path: &Path) -> Result<String> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "png" | "apng" | "gif" => Ok(extension),
            _ => Err(bad_input!("end the name in .png, .apng or .gif").in_file(path)),
        }
    }

    /// Runs `engine` on, and replaces the file whole. `go_on` is told of each frame, and may cancel.
    pub fn write(&self, engine: &mut dyn Engine, gpu: &Gpu, go_on: &mut dyn FnMut(u32) -> bool) -> Result<()> {
        let is_gif = Self::extension(&self.path)? == "gif";
        if !(1..=MAX_FRAMES).contains(&self.frames) || !(1..=50).contains(&self.frames_per_second) {
            return Err(bad_input!("the limits are 1 to {MAX_FRAMES} frames, at 1 to 50 a second"));
        }
        let size = self.camera.size.map(|side| side as u32);
        let mut camera = self.camera;
        let mut canvas = Canvas::new(gpu, size)?;
        canvas.viewpoint = self.viewpoint;
        let mut draw_frame = |frame: u32| {
            let generations = if frame == 0 { 0 } else { self.generations_per_frame };
            engine.advance_to(&(engine.generation() + generations), &mut || go_on(frame))?;
            if !go_on(frame) {
                return Err(Error::Cancelled("export"));
            }
            self.follow.steer(&mut camera, engine, generations as f64)?;
            canvas.pixels(&Picture::take(engine, camera, self.look.theme)?, &self.look)
        };

        // An error of drawing passes through the encoder inside an I/O error, and is taken out again here.
        let mut frames = (0..self.frames).map(|frame| draw_frame(frame).map_err(io::Error::other));
        let written = self.write_file(is_gif, size, &mut frames);
        written.map_err(|error| error.downcast::<Error>().unwrap_or_else(|error| Error::write(&self.path, error)))
    }

    fn write_file(&self, is_gif: bool, size: [u32; 2], frames: Frames) -> io::Result<()> {
        let mut out = BufWriter::new(open_atomically(&self.path)?);
        if is_gif {
            self.write_gif(size, frames, &mut out)?;
        } else {
            self.write_png(size, frames, &mut out)?;
        }
        out.into_inner()?.commit()
    }

    fn write_png(&self, [width, height]: [u32; 2], frames: Frames, out: &mut dyn Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        if self.frames > 1 {
            encoder.set_animated(self.frames, 0)?;
            encoder.set_frame_delay(1, self.frames_per_second)?;
        }
        let mut writer = encoder.write_header()?;
        for pixels in frames {
            writer.write_image_data(&pixels?)?;
        }
        Ok(writer.finish()?)
    }

    fn write_gif(&self, size: [u32; 2], frames: Frames, out: &mut dyn Write) -> io::Result<()> {
        let [width, height] = size.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(out, width, height, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        // A GIF counts in hundredths of a second, so each frame ends at the one nearest to its true time.
        let end_of = |frame: u32| (100.0 * f64::from(frame) / f64::from(self.frames_per_second)).round();
        for (number, pixels) in (0..).zip(frames) {
            let frame = gif::Frame {
                delay: (end_of(number + 1) - end_of(number)) as u16,
                ..gif::Frame::from_rgb_speed(width, height, &pixels?, 20)
            };
            encoder.write_frame(&frame).map_err(io::Error::other)?;
        }
        encoder.into_inner().map_err(io::Error::other)?;
        Ok(())
    }
}
