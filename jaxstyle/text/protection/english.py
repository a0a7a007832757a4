"""Closed classes of English words, which tell a name or an address by what surrounds it."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


AUXILIARIES = _words(
    "is are was were has have had does do did can ca could will wo would should must might 's 'd"
)
DETERMINERS = _words("a an the this that these those my our your his her its their some any all")
OBJECTS = DETERMINERS | _words("me us him them it you")
# What a title leaves in lower case.
MINOR = _words("a an the and but or nor of in on at to for by with from as vs. 's n't 'm 're 've")
FUNCTION_WORDS = (
    AUXILIARIES
    | OBJECTS
    | MINOR
    | _words(
        """i we he she they there here who what which when where why how while if unless because
        although though since so yet then now also just even only still not no never always very
        too both each every either neither none nothing nobody everything everyone everybody
        something someone anything anyone one most many much more after before about like unlike
        without however unfortunately fortunately sadly luckily overall yes well please let am"""
    )
)
