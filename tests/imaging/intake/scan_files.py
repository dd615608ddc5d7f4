"""Writing a small head in each format that intake reads."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel import ecat
from pydicom import Dataset, FileMetaDataset, dcmread
from pydicom.uid import (
    EnhancedPETImageStorage,
    ExplicitVRLittleEndian,
    MRImageStorage,
    PositronEmissionTomographyImageStorage,
    generate_uid,
)

SHAPE = (30, 36, 28)
AFFINE = nib.affines.from_matvec(np.diag([4.0, 4.0, 4.5]), [-58, -70, -60])
# RAS: on the left, in front and above, so that any flip or swap of axes moves it.
MARKER_MM = (-34.0, 26.0, 12.0)
INJECTION = datetime(2006, 5, 2, 10, 0)


def head() -> np.ndarray:
    """Whole numbers on the RAS grid of `AFFINE`, brightest at `MARKER_MM`."""
    x, y, z = np.indices(SHAPE)
    radius = np.sqrt(((x - 14.5) / 14) ** 2 + ((y - 17.5) / 17) ** 2 + ((z - 13.5) / 13) ** 2)
    voxels = np.where(radius < 1, 100 + x + 2 * y + 3 * z, 0).astype(np.float32)
    voxels[6, 24, 16] = 400
    return voxels


def brightest_mm(image: nib.Nifti1Image) -> np.ndarray:
    voxels = np.asarray(image.dataobj)
    index = np.unravel_index(voxels.argmax(), voxels.shape)[:3]
    return nib.affines.apply_affine(image.affine, index)


def reoriented(voxels: np.ndarray, affine: np.ndarray, codes: str) -> tuple[np.ndarray, np.ndarray]:
    """The same image, stored with its axes running towards `codes`."""
    turn = nib.orientations.ornt_transform(
        nib.io_orientation(affine), nib.orientations.axcodes2ornt(codes)
    )
    image = nib.Nifti1Image(voxels, affine).as_reoriented(turn)
    return np.asarray(image.dataobj), image.affine


def write_nifti(path: Path, voxels: np.ndarray | None = None, affine: np.ndarray = AFFINE) -> Path:
    nib.save(nib.Nifti1Image(head() if voxels is None else voxels, affine), path)
    return path


def write_dicom(
    folder: Path,
    voxels: np.ndarray,
    affine: np.ndarray,
    *,
    modality: str = "PT",
    frames_min: Sequence[tuple[float, float]] | None = None,
    tracer: str = "Fluorodeoxyglucose",
    name: str = "{n}.dcm",
    **tags: object,
) -> list[Path]:
    """One file per slice of the third axis and per frame. PET slices each have their own scale.

    `frames_min` gives each frame's start after the injection, and its duration.
    """
    folder.mkdir(parents=True, exist_ok=True)
    frames = voxels.reshape(*voxels.shape[:3], -1)
    n_slices, n_frames = frames.shape[2:]
    frames_min = frames_min or _from_30_minutes(n_frames)
    lps = np.diag([-1, -1, 1, 1]) @ affine
    voxel_mm = nib.affines.voxel_sizes(lps)
    series = generate_uid(entropy_srcs=[str(folder), name])
    paths = []
    for frame, z in np.ndindex(n_frames, n_slices):
        number = frame * n_slices + z + 1
        plane = frames[:, :, z, frame]
        slope = float(f"{max(plane.max(), 1e-6) / 30000:.6g}") if modality == "PT" else 1
        start = INJECTION + timedelta(minutes=frames_min[frame][0])
        header = Dataset()
        header.SOPClassUID = (
            PositronEmissionTomographyImageStorage if modality == "PT" else MRImageStorage
        )
        header.SOPInstanceUID = generate_uid(entropy_srcs=[series, str(number)])
        header.StudyInstanceUID = header.SeriesInstanceUID = series
        header.Modality, header.SeriesNumber, header.InstanceNumber = modality, 1, number
        header.ImageType = ["ORIGINAL", "PRIMARY"]
        header.AcquisitionDate, header.AcquisitionTime = f"{start:%Y%m%d}", f"{start:%H%M%S}"
        header.ImageOrientationPatient = _decimals((lps[:3, :2] / voxel_mm[:2]).T.ravel())
        header.ImagePositionPatient = _decimals((lps @ [0, 0, z, 1])[:3])
        header.PixelSpacing = _decimals(voxel_mm[1::-1])
        header.SliceThickness = f"{voxel_mm[2]:.6f}"
        header.Columns, header.Rows = plane.shape
        header.SamplesPerPixel, header.PhotometricInterpretation = 1, "MONOCHROME2"
        header.BitsAllocated, header.BitsStored, header.HighBit = 16, 16, 15
        header.PixelRepresentation = 1
        header.RescaleSlope, header.RescaleIntercept = f"{slope:.6g}", 0
        header.PixelData = np.round(plane.T / slope).astype("<i2").tobytes()
        if modality == "PT":
            drug = Dataset()
            drug.Radiopharmaceutical = tracer
            drug.RadiopharmaceuticalStartTime = f"{INJECTION:%H%M%S}"
            header.RadiopharmaceuticalInformationSequence = [drug]
            header.ActualFrameDuration = round(frames_min[frame][1] * 60_000)
            header.FrameReferenceTime = round((frames_min[frame][0] - frames_min[0][0]) * 60_000)
            header.NumberOfSlices, header.NumberOfTimeSlices = n_slices, n_frames
            header.ImageIndex = number
        header.update(tags)
        header.file_meta = FileMetaDataset()
        header.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        paths.append(folder / name.format(n=number))
        header.save_as(paths[-1], enforce_file_format=True)
    return paths


def item(**tags: object) -> Dataset:
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def edit(path: Path, **tags: object) -> None:
    header = dcmread(path)
    header.update(tags)
    header.save_as(path)


def write_enhanced(path: Path, slices: Sequence[Path], time_tag: str | None = None) -> Path:
    """Classic slices as the planes of one enhanced file, in the order given."""
    planes = [dcmread(file) for file in slices]
    header = dcmread(slices[0])

    def moved(plane: Dataset, *names: str) -> list[Dataset]:
        for name in names:
            header.pop(name, None)
        return [item(**{name: plane.get(name) for name in names})]

    def groups(plane: Dataset) -> Dataset:
        frame, z = divmod(plane.InstanceNumber - 1, plane.get("NumberOfSlices", len(planes)))
        time = datetime.strptime(plane.AcquisitionDate + plane.AcquisitionTime, "%Y%m%d%H%M%S")
        if time_tag == "FrameReferenceDateTime":
            time += timedelta(milliseconds=plane.ActualFrameDuration / 2)
        content = item(TemporalPositionIndex=frame + 1, InStackPositionNumber=z + 1)
        content.FrameAcquisitionDuration = float(plane.get("ActualFrameDuration", 0))
        content.update({time_tag: f"{time:%Y%m%d%H%M%S}.00+0100"} if time_tag else {})
        return item(
            FrameContentSequence=[content],
            PlanePositionSequence=moved(plane, "ImagePositionPatient"),
            PixelValueTransformationSequence=moved(plane, "RescaleSlope", "RescaleIntercept"),
        )

    header.PerFrameFunctionalGroupsSequence = [groups(plane) for plane in planes]
    header.SharedFunctionalGroupsSequence = [
        item(
            PlaneOrientationSequence=moved(planes[0], "ImageOrientationPatient"),
            PixelMeasuresSequence=moved(planes[0], "PixelSpacing", "SliceThickness"),
        )
    ]
    moved(planes[0], "AcquisitionTime", "ActualFrameDuration", "FrameReferenceTime", "ImageIndex")
    header.SOPClassUID, header.NumberOfFrames = EnhancedPETImageStorage, len(planes)
    header.PixelData = b"".join(plane.PixelData for plane in planes)
    header.save_as(path, enforce_file_format=True)
    return path


def write_ecat(
    path: Path,
    voxels: np.ndarray,
    affine: np.ndarray,
    *,
    frames_min: Sequence[tuple[float, float]] | None = None,
    patient_orientation: int = 3,
    tracer: str = "FDG",
    isotope: str = "F-18",
    corrections: int = 0,
) -> Path:
    """ECAT 7 as a scanner stores a head-first, supine patient. It keeps no origin and no tilt."""
    voxels, affine = reoriented(voxels, affine, "LPI")
    frames = np.moveaxis(voxels.reshape(*voxels.shape[:3], -1), 3, 0)
    frames_min = frames_min or _from_30_minutes(len(frames))
    main = np.zeros((), ecat.hdr_dtype.newbyteorder(">"))
    main["magic_number"], main["sw_version"], main["file_type"] = b"MATRIX72v", 72, 7
    main["patient_orientation"], main["radiopharmaceutical"] = patient_orientation, tracer
    main["isotope_name"] = isotope
    main["num_frames"], main["num_planes"] = len(frames), voxels.shape[2]
    main["ecat_calibration_factor"], main["dose_start_time"] = 2, 1_146_564_000
    main["scan_start_time"] = main["dose_start_time"] + round(frames_min[0][0] * 60)

    directory = np.zeros((32, 4), ">i4")
    directory[0] = 31 - len(frames), 2, 0, len(frames)
    body = b""
    for number, (frame, (start, duration)) in enumerate(zip(frames, frames_min, strict=True), 1):
        header = np.zeros((), ecat.subhdr_dtype.newbyteorder(">"))
        header["data_type"], header["num_dimensions"] = 6, 3
        for axis, size, mm in zip("xyz", frame.shape, nib.affines.voxel_sizes(affine), strict=True):
            header[f"{axis}_dimension"], header[f"{axis}_pixel_size"] = size, mm / 10
        header["frame_start_time"] = round((start - frames_min[0][0]) * 60_000)
        header["frame_duration"] = round(duration * 60_000)
        header["corrections_applied"] = corrections
        header["scale_factor"] = frame.max() / 60000
        stored = np.round(frame / frame.max() * 30000).astype(">i2")
        first = 3 + len(body) // ecat.BLOCK_SIZE
        body += _blocks(header.tobytes()) + _blocks(stored.tobytes(order="F"))
        directory[number] = 0x01010000 + number, first, 2 + len(body) // ecat.BLOCK_SIZE, 1
    path.write_bytes(_blocks(main.tobytes()) + directory.tobytes() + body)
    return path


def _from_30_minutes(n_frames: int) -> list[tuple[float, float]]:
    return [(30 + 30 * i / n_frames, 30 / n_frames) for i in range(n_frames)]


def _decimals(numbers: np.ndarray) -> list[str]:
    return [f"{number:.6f}" for number in numbers]


def _blocks(data: bytes) -> bytes:
    return data + bytes(-len(data) % ecat.BLOCK_SIZE)
