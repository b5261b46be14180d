"""The grammar of one side of a relation, for Lark. scopes.py has marked where each operator's reach ends."""

GRAMMAR = r"""
%declare NUMBER VARIABLE CONSTANT EULER NAME DIFFERENTIAL DERIVED FUNCTION RADICAL ROOT FRACTION INTEGRAL BIG REACH
%declare PLUS MINUS PM TIMES DIV MODULO POW SUB PRIME BANG PERCENT DEGREE CUP COMMA RELATION ARROW SIDE
%declare OPEN CLOSE BEGIN END BAR_OPEN BAR_CLOSE EVALUATED

?start: sum | sum (CUP sum)+ -> union

?sum: term
    | sum (PLUS | MINUS | PM) term -> binary
    | sum EVALUATED scripts -> between

?term: signed
    | term (TIMES | DIV | MODULO) signed -> binary
    | term factor -> juxtaposed

?signed: factor | (PLUS | MINUS | PM) signed -> sign

?factor: power
    | applied
    | DIFFERENTIAL -> differential
    | INTEGRAL scripts sum REACH -> integral
    | BIG scripts sum REACH -> big

?power: postfix | postfix POW exponent -> raised
?exponent: power | applied | (PLUS | MINUS) exponent -> sign

?postfix: atom
    | postfix (BANG | PERCENT | DEGREE | PRIME) -> marked
    | group SUB script POW script -> bracket

?atom: simple | group | FUNCTION scripts group -> function

// With no brackets a function takes what a writer would: sin 2x cos x is sin(2x) cos(x).
?applied: FUNCTION scripts (bare | applied) -> function
?bare: small | bare letter -> juxtaposed
?small: simple | simple POW exponent -> raised | simple (DEGREE | BANG) -> marked
?letter: name | name POW exponent -> raised

?simple: name
    | NUMBER -> number
    | EULER -> constant
    | DERIVED -> derived
    | NAME PRIME* group -> call
    | FRACTION braces braces -> fraction
    | RADICAL script -> radical
    | ROOT braces braces -> root

?name: VARIABLE -> variable | CONSTANT -> constant

?group: braces
    | OPEN item (COMMA item)* CLOSE -> brackets
    | BAR_OPEN sum BAR_CLOSE -> bars
braces: BEGIN item END
?item: sum | VARIABLE (RELATION | ARROW) sum SIDE? -> binding

scripts: (SUB script)? (POW script)?
?script: simple | group | MINUS script -> sign
"""
