//! Records a virtual screen as an MP4 that browsers play. Its H.264 frames are not compressed, so
//! one is kept only when the screen has changed.

use std::error::Error;
use std::io::{self, Cursor};
use std::pin::pin;

use image::{RgbImage, imageops};
use less_avc::ycbcr_image::{DataPlane, Planes, YCbCrImage};
use less_avc::{BitDepth, LessEncoder};
use mp4::{AvcConfig, Mp4Config, Mp4Sample, Mp4Writer};

use super::clock::now;
use super::device::Device;
use crate::common::prelude::*;
use crate::virtual_device::views::{painter, screenshot};

/// H.264 works in blocks of 16 pixels.
const SIZE: (u32, u32) = (288, 624);
const SCALE: f64 = 0.72;
const FRAME: Duration = Duration::from_millis(200);
/// About 24 MB. A longer recording keeps every other frame.
const MOST_FRAMES: usize = 90;

/// Records until `end`.
pub async fn record(device: &Device, end: impl Future) -> io::Result<Vec<u8>> {
    let (mut end, began) = (pin!(end), Instant::now());
    let (mut frames, mut shown) = (Vec::new(), String::new());
    loop {
        let (scene, root) = device.state()?.phone.shown(now());
        let contents =
            format!("{:?}", (&root, scene.system.is_dark, scene.system.banner.is_some()));
        if std::mem::replace(&mut shown, contents) != shown {
            let picture =
                screenshot::as_mounted(&scene, painter::drawn(&scene, root.as_ref(), SCALE));
            let at = if frames.is_empty() { Duration::ZERO } else { began.elapsed() };
            frames.push((at, imageops::crop_imm(&picture, 0, 0, SIZE.0, SIZE.1).to_image()));
        }
        if frames.len() > MOST_FRAMES {
            frames = frames.into_iter().step_by(2).collect();
        }
        if timeout(FRAME, &mut end).await.is_ok() {
            return encoded(&frames, began.elapsed() + FRAME).map_err(io::Error::other);
        }
    }
}

fn encoded(
    frames: &[(Duration, RgbImage)],
    length: Duration,
) -> Result<Vec<u8>, Box<dyn Error + Send + Sync>> {
    let brands = ["isom".parse()?, "avc1".parse()?, "mp41".parse()?];
    let config = Mp4Config {
        major_brand: brands[0],
        minor_version: 0,
        compatible_brands: brands.into(),
        timescale: 1000,
    };
    let mut file = Mp4Writer::write_start(Cursor::new(Vec::new()), &config)?;
    let ends = frames.iter().skip(1).map(|it| it.0).chain([length]);
    for (number, ((start, picture), end)) in frames.iter().zip(ends).enumerate() {
        let ([y, cb, cr], (width, height)) = (planes(picture), SIZE);
        let plane = |data, stride: u32| DataPlane {
            data,
            stride: stride as usize,
            bit_depth: BitDepth::Depth8,
        };
        let planes =
            Planes::YCbCr((plane(&y, width), plane(&cb, width / 2), plane(&cr, width / 2)));
        let (units, _) = LessEncoder::new(&YCbCrImage { planes, width, height })?;
        if number == 0 {
            let (seq_param_set, pic_param_set) = (units.sps.to_nal_unit(), units.pps.to_nal_unit());
            file.add_track(
                &AvcConfig {
                    width: width as u16,
                    height: height as u16,
                    seq_param_set,
                    pic_param_set,
                }
                .into(),
            )?;
        }
        let unit = units.frame.to_nal_unit();
        let bytes = [&(unit.len() as u32).to_be_bytes()[..], &unit].concat().into();
        let (start_time, duration) = (start.as_millis() as u64, (end - *start).as_millis() as u32);
        file.write_sample(
            1,
            &Mp4Sample { start_time, duration, rendering_offset: 0, is_sync: true, bytes },
        )?;
    }
    file.write_end()?;
    Ok(file.into_writer().into_inner())
}

/// Brightness for each pixel, and two differences of colour for each square of four.
fn planes(picture: &RgbImage) -> [Vec<u8>; 3] {
    let plane = |step: usize, [red, green, blue, base]: [f32; 4]| {
        let pixels = picture
            .rows()
            .step_by(step)
            .flat_map(|row| row.step_by(step))
            .map(|it| it.0.map(f32::from));
        pixels.map(|[r, g, b]| (base + red * r + green * g + blue * b) as u8).collect()
    };
    [
        plane(1, [0.299, 0.587, 0.114, 0.5]),
        plane(2, [-0.169, -0.331, 0.5, 128.5]),
        plane(2, [0.5, -0.419, -0.081, 128.5]),
    ]
}
