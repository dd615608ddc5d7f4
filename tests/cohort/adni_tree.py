"""An invented ADNI download. Its files are empty until a test writes a scan into them."""

import csv
import re
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

SCALED = "MPR; GradWarp; B1 Correction; N3; Scaled"
FDG_8MM = "Coreg, Avg, Std Img and Vox Siz, Uniform Resolution"
FDG_6MM = "Coreg, Avg, Std Img and Vox Siz, Uniform 6mm Res"
FDG_AVERAGED = "Co-registered, Averaged"
FDG_RAW = "ADNI Brain PET: Raw FDG"
SCREENING = "2006-05-02"
BASELINE = "2006-05-20"
MONTH_6 = "2006-11-15"


@dataclass(frozen=True)
class Product:
    """`pattern` is the name of its files, with `{n}` for the slice or frame."""

    image_id: str
    series_id: str
    folder: Path
    pattern: str

    @property
    def path(self) -> Path:
        return self.folder / self.pattern.format(n=1)


class AdniTree:
    """`layout` is `new` (a folder per image), `old` (a folder per series), `flat`, or `2025`
    (as `new`, with no ids in the files' names)."""

    def __init__(self, root: Path, layout: str = "new") -> None:
        self.root, self.layout = root, layout
        self.collection: list[dict[str, str]] = []
        self._numbers = count(9000001)

    def t1(self, subject, description=SCALED, day=SCREENING, *, visit="sc", **options) -> Product:
        return self.add(subject, "MR", description, day, visit=visit, **options)

    def pet(self, subject, description=FDG_8MM, day=BASELINE, *, visit="bl", **options) -> Product:
        return self.add(subject, "PT", description, day, visit=visit, **options)

    def add(
        self,
        subject: str,
        modality: str,
        description: str,
        day: str,
        *,
        visit: str,
        group: str = "MCI",
        series_id: str | None = None,
        suffix: str = ".nii",
        n_files: int = 1,
    ) -> Product:
        number = next(self._numbers)
        image_id, series_id = f"I{number}", series_id or f"S{number - 8_100_000}"
        spelt = re.sub(r"[ ;:()]", "_", description)
        leaf = series_id if self.layout == "old" else image_id
        folder = self.root / "ADNI" / subject / spelt / f"{day}_10_15_00.0" / leaf
        name = (
            f"ADNI_{subject}_{modality}_{spelt}_Br_20080301101500123_{{n}}_{series_id}_{image_id}"
        )
        if self.layout == "2025":
            name = f"ADNI_{subject}_{modality}_{spelt}_br_raw_20250301101500123_{{n}}"
        product = Product(
            image_id, series_id, self.root if self.layout == "flat" else folder, name + suffix
        )
        product.folder.mkdir(parents=True, exist_ok=True)
        for n in range(1, n_files + 1):
            (product.folder / product.pattern.format(n=n)).touch()
        taken = date.fromisoformat(day)
        self.collection.append(
            {
                "Image Data ID": image_id,
                "Subject": subject,
                "Group": group,
                "Sex": "F",
                "Age": "74",
                "Visit": visit,
                "Modality": "MRI" if modality == "MR" else "PET",
                "Description": description,
                "Type": "Processed",
                "Acq Date": f"{taken.month}/{taken.day:02}/{taken.year}",
            }
        )
        return product

    def write_collection(self) -> Path:
        return self.write_table("study_1_02_2026.csv", self.collection)

    def write_table(self, name: str, rows: list[dict]) -> Path:
        path = self.root / name
        with path.open("w", newline="", encoding="utf-8") as file:
            columns = list(dict.fromkeys(column for row in rows for column in row))
            writer = csv.DictWriter(file, columns, quoting=csv.QUOTE_ALL)
            writer.writeheader()
            writer.writerows(rows)
        return path

    def write_xml(self, product: Product, terms: dict[str, str]) -> Path:
        protocol = "".join(f'<protocol term="{k}">{v}</protocol>' for k, v in terms.items())
        path = self.root / f"ADNI_meta_{product.series_id}_{product.image_id}.xml"
        path.write_text(
            '<idaxs xmlns="http://ida.loni.usc.edu"><project xmlns=""><subject><study>'
            f"<protocolTerm>{protocol}</protocolTerm></study></subject></project></idaxs>"
        )
        return path
