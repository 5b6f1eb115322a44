"""Words that say nothing about what a text is about."""

_EVERYWHERE = """
    a about all also am an and any are as at be because been before being between both but by can could did do does
    during each for from had has have he her here his how i if in into is it its more most of on only or other our s
    she should so some such than that the their them then there these they this those through to us very via was we
    were what when where which while who whom why will with would you your
"""
# Papers need some of these, as in "T cell" and "few-shot".
_IN_POSTS = """
    above below d doing few further having hers him just ll m me my once ours own re rt same t too until ve yours
"""
# Posts need some of these, as in "not down".
_IN_PAPERS = """
    across after against among another either every however less may might must neither no nor not one onto over per
    several shall thus toward towards two under upon whether whose within without
"""
STOP_WORDS = frozenset((_EVERYWHERE + _IN_POSTS).split())
PAPER_STOP_WORDS = frozenset((_EVERYWHERE + _IN_PAPERS).split())
