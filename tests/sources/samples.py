"""Files made on the spot, and a way to read them as a build does."""

import io
import tarfile
import zipfile

from localfact.sources.base import Document
from localfact.sources.listing import Lister
from localfact.sources.reader import Bookmark, SourceReader, Tally, require_readable


def each_item(paths, warn, all_tallies):
    lister, reader = Lister(), SourceReader()
    for path in paths:
        if listing := lister.list(path, warn):
            tallies = [Tally(name) for name, _ in listing.files]
            all_tallies += tallies
            for _, batch in reader.batches(listing, tallies, Bookmark(), lambda *_: None, warn):
                yield from batch.prepared
            require_readable(listing, tallies)


def read_all(*paths):
    """The items of these sources, and the warnings that they gave."""
    warnings = []
    return list(each_item(paths, warnings.append, [])), warnings


def lines_of(items):
    return [line for item in items if isinstance(item, Document) for block in item.blocks for line in block.lines]


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return packed.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"


def put(text, x=72, y=700, size=10):
    """Draws the lines of `text` one under the other."""
    escaped = text.replace("(", r"\(").replace(")", r"\)").split("\n")
    return "".join(f"BT /F {size} Tf {x} {y - 1.2 * size * n} Td ({line}) Tj ET\n" for n, line in enumerate(escaped))


def pdf(*pages, locked=False):
    font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for page in pages:
        box = "/MediaBox [0 0 600 800]"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R {box} /Resources << {font} >> /Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    file, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >> /ID [<00> <00>]" * locked
    trailer = f"trailer\n<< /Root 1 0 R /Size {len(objects) + 1} {lock} >>\nstartxref\n{len(file)}\n%%EOF\n"
    return f"{file}xref\n0 {len(objects) + 1}\n{table}{trailer}".encode("cp1252")
