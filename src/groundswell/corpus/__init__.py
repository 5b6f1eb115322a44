"""Files, frames and lists in; batches or one frame of posts, or one frame of papers, out. Also writes tables."""

from groundswell.corpus.corpus import Corpus, carry
from groundswell.corpus.options import ReadOptions
from groundswell.corpus.overview import inspect
from groundswell.corpus.papers import read_papers
from groundswell.corpus.posts import Batch, Posts, read_posts, stream_posts
from groundswell.corpus.side_files import read_table
from groundswell.corpus.sources import Source
from groundswell.corpus.writing import write_table

__all__ = [
    "Batch",
    "Corpus",
    "Posts",
    "ReadOptions",
    "Source",
    "carry",
    "inspect",
    "read_papers",
    "read_posts",
    "read_table",
    "stream_posts",
    "write_table",
]
