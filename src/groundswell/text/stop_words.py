"""Words that say nothing about what a post is about."""

_WORDS = """
    a about above all also am an and any are as at be because been before being below between both but by can could d
    did do does doing during each few for from further had has have having he her here hers him his how i if in into is
    it its just ll m me more most my of on once only or other our ours own re rt s same she should so some such t than
    that the their them then there these they this those through to too until us ve very via was we were what when where
    which while who whom why will with would you your yours
"""
STOP_WORDS = frozenset(_WORDS.split())
