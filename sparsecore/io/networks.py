"""The paper's four networks. They are other people's data, so they are found or fetched, never shipped."""

import os
from dataclasses import dataclass
from pathlib import Path

import pooch


@dataclass(frozen=True)
class RemoteNetwork:
    file: str
    folder_url: str
    sha256: str
    credit: str

    @property
    def url(self) -> str:
        return f"{self.folder_url}/{self.file}"

    @property
    def by_hand(self) -> str:
        return (
            f"to add it by hand, save {self.url} as networks/{self.file} in a folder and set SPARSECORE_DATA "
            "to that folder, or upload it"
        )

    def find(self) -> Path | None:
        """The file under SPARSECORE_DATA, or else an earlier download."""
        folders = [Path(folder) for folder in (os.environ.get("SPARSECORE_DATA"), _cache()) if folder]
        return next((path for folder in folders if (path := folder / "networks" / self.file).is_file()), None)

    def download(self) -> Path:
        try:
            fetch = pooch.HTTPDownloader(timeout=20)
            return Path(pooch.retrieve(self.url, self.sha256, self.file, _cache() / "networks", downloader=fetch))
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if isinstance(error, ValueError) else "it could not be fetched or saved"
            raise ValueError(f"The download of {self.file} failed because {cause}; {self.by_hand}.") from None


def _cache() -> Path:
    return Path(os.environ.get("SPARSECORE_CACHE") or pooch.os_cache("sparsecore"))


_GITHUB = "https://raw.githubusercontent.com"
_KONECT = f"{_GITHUB}/vlivashkin/community-graphs/e282fe406e8b0c7b09a1d0c59af95632b8757b31/konect_graphs"

NETWORKS = {
    "Jazz": RemoteNetwork(
        "jazz.net",
        f"{_GITHUB}/Joshua1227/SMA-Assignement-1/fc0dd594a4b40b26e330aed2dc15cb5d312148bf",
        "7f20c46801c2f6e500d008ca8b43c8a45cfac8c6258d3fa0d5cdb55334bef2e3",
        "Gleiser and Danon, 2003",
    ),
    "C. elegans": RemoteNetwork(
        "out.dimacs10-celegans_metabolic",
        f"{_KONECT}/dimacs10-celegans_metabolic",
        "9276d2774bbdbc822516a8b0fbc57affa044394aeb8ab22bc411d5e56a071cb2",
        "Duch and Arenas, 2005",
    ),
    "Email": RemoteNetwork(
        "out.arenas-email",
        f"{_KONECT}/arenas-email",
        "1b15191fed1e3eb923e5032a1fe078485c3ee6f70ef88e3645bbcdcdbc9cec22",
        "Guimerà and others, 2003",
    ),
    "NetScience": RemoteNetwork(
        "netscience.gml",
        f"{_GITHUB}/jainammshahh/Social_Collaboration_Of_Network_Scientists/135463b6c93c59b4c886ff0dea0f69c291dbfe09",
        "eb12cbdb0e6e893c321df6701bc6270a9556c6bbfe2fcac00521a46a52275258",
        "Newman, 2006",
    ),
}
