"""Communities and influence beside scikit-learn's LDA alone: seconds, and the topics' coherence."""

import time

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

import groundswell
from benchmarks.ideas_case_study import Clock
from groundswell.jobs.ideas.lda import fit_lda
from groundswell.jobs.ideas.notices import research_text
from groundswell.jobs.ideas.topics import suited_count, topic_words
from recipes.common import parser
from recipes.ideas.data import unlabelled

SETS = {"ieee-vis": ("ieee-vis", "*"), "acl-2009": ("acl", "papers-1952-2009")}
TOP_WORDS = 10


def coherence(counts: sparse.csr_array, weights: np.ndarray) -> float:
    """The mean NPMI of each topic's likeliest words, pair by pair, by the papers that hold them."""
    present = (counts > 0).astype(float).tocsc()
    one, other = np.triu_indices(TOP_WORDS, 1)
    scores = []
    for words in np.argsort(-weights, axis=1)[:, :TOP_WORDS]:
        shares = (present[:, words].T @ present[:, words]).toarray() / counts.shape[0]
        both, alone = shares[one, other].clip(1e-300), shares.diagonal()
        scores.append(np.log(both / alone[one] / alone[other]) / -np.log(both))
    return float(np.mean(scores))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments = options.parse_args()
    print("| abstracts | topics | ours, s | of which communities | NPMI | scikit-learn, s | NPMI |")
    for name in arguments.sets:
        papers = pl.DataFrame(unlabelled(arguments.data, *SETS[name]), infer_schema_length=None)
        clock = Clock()
        groundswell.ideas(papers, progress=clock)
        clock("")
        lda, rest = clock.seconds["Finding communities"], clock.seconds["Tracing influence"]

        counts = topic_words(research_text(papers).with_columns(full_text=pl.lit(""))).counts
        counts, topics = counts[np.flatnonzero(np.diff(counts.indptr))], suited_count(papers.height)
        ours = coherence(counts, fit_lda(counts, topics, 1, lambda done: None).weights)
        started = time.monotonic()
        peer = LatentDirichletAllocation(topics, random_state=1, n_jobs=-1).fit(counts)
        theirs = f"{time.monotonic() - started:.1f} | {coherence(counts, peer.components_):.3f}"
        print(f"| {name} ({papers.height:,}) | {topics} | {lda + rest:.1f} | {lda:.1f} | {ours:.3f} | {theirs} |")


if __name__ == "__main__":
    main()
