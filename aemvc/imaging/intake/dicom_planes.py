"""Writing each slice as a file for dcm2niix, which can convert only all of an enhanced file."""

import shutil
from pathlib import Path
from typing import Any

from pydicom import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate, get_frame
from pydicom.uid import PositronEmissionTomographyImageStorage, generate_uid

from aemvc.imaging.intake.dicom_files import Slice, reading

COPIED = (
    *("Modality", "StudyInstanceUID", "SeriesInstanceUID", "SeriesNumber"),
    *("ImageOrientationPatient", "ImagePositionPatient", "PixelSpacing", "SliceThickness"),
    *("Rows", "Columns", "SamplesPerPixel", "PhotometricInterpretation", "PixelRepresentation"),
    *("BitsAllocated", "BitsStored", "HighBit"),
)


def write_slice(part: Slice, number: int, path: Path) -> None:
    """A copy of its file, or a classic file of one plane, with the pixels as they were stored."""
    if part.plane is None:
        shutil.copyfile(part.path, path)
        return
    with reading():
        source, single = part.tags.datasets[-1], Dataset()
        for name in COPIED:
            setattr(single, name, part.tags.get(name))
        for term, default in (("Slope", 1), ("Intercept", 0)):
            value = part.tags.get(f"Rescale{term}")
            if value is None:
                value = f"{part.tags.get(f'RealWorldValue{term}') or default:.9g}"
            setattr(single, f"Rescale{term}", value)
        single.SOPClassUID = PositronEmissionTomographyImageStorage
        single.SOPInstanceUID, single.InstanceNumber = generate_uid(), number + 1
        single.file_meta = FileMetaDataset()
        single.file_meta.TransferSyntaxUID = source.file_meta.TransferSyntaxUID
        single.PixelData = _stored_pixels(part, part.plane, source)
        single.save_as(path, enforce_file_format=True)


def _stored_pixels(part: Slice, plane: int, source: Any) -> bytes:
    start = source.get_item("PixelData", keep_deferred=True).value_tell
    with part.path.open("rb") as file:
        file.seek(start)
        if source.file_meta.TransferSyntaxUID.is_encapsulated:
            frame = get_frame(file, plane, number_of_frames=int(source.get("NumberOfFrames") or 1))
            return encapsulate([frame])
        n_bytes = part.n_voxels * source.BitsAllocated // 8
        file.seek(start + plane * n_bytes)
        return file.read(n_bytes)
