import numpy

from tests.support.code import accused, fenced, judge, misjudged_twins


def test_a_keyword_that_a_function_does_not_take_is_refuted_in_code_that_is_never_called():
    functions = [
        "def f(xs):\n    return sorted(xs, ⟨reverse¦descending⟩=True)",
        "def f(p):\n    return open(p, ⟨encoding¦charset⟩='utf-8')",
        "import shutil\ndef f(a, b):\n    shutil.copytree(a, b, ⟨dirs_exist_ok¦overwrite⟩=True)",
        "import textwrap\ndef f(s):\n    return textwrap.fill(s, ⟨width¦columns⟩=40)",
        "import subprocess\ndef f(c):\n    return subprocess.run(c, ⟨capture_output¦capture⟩=True)",
        "import logging\ndef f():\n    logging.basicConfig(⟨filename¦logfile⟩='a.log')",
        "import itertools\ndef f(xs):\n    return itertools.combinations(xs, ⟨r¦size⟩=2)",
        "from datetime import timedelta\ndef f(d):\n    return d + timedelta(⟨weeks¦months⟩=1)",
        "from pathlib import Path\ndef f(p):\n    Path(p).mkdir(⟨parents¦recursive⟩=True)",
        "def f(s: str):\n    return s.split(',', ⟨maxsplit¦limit⟩=1)",
        "def f(d: dict):\n    return d.get('a', ⟨¦default=⟩0)",
        "import numpy as np\ndef f(a):\n    return np.unique(a, ⟨return_counts¦counts⟩=True)",
        "def g(a, step=1):\n    return a\ndef f():\n    return g(1, ⟨step¦stride⟩=2)",
    ]
    assert misjudged_twins(map(fenced, functions)) == []


def test_a_method_that_a_known_type_lacks_is_refuted_in_code_that_is_never_called():
    functions = [
        "def f(n):\n    found = []\n    found.⟨append¦push⟩(n)\n    return found",
        "def f(s: str):\n    return s.strip().⟨startswith¦starts_with⟩('a')",
        "from collections import deque\ndef f(xs):\n    queue = deque(xs)\n    return queue.⟨popleft¦popfirst⟩()",
        "from pathlib import Path\ndef f(p):\n    return Path(p).⟨suffix¦extension⟩",
        "import re\ndef f(s):\n    found = re.search('a', s)\n    return found.⟨group¦text⟩()",
        "from datetime import date\ndef f():\n    return date.today().⟨isoformat¦to_iso⟩()",
        "import numpy as np\ndef f():\n    return np.zeros(3).⟨tolist¦to_list⟩()",
        "def f(p):\n    with open(p) as file:\n        return file.⟨readlines¦read_lines⟩()",
        "class A:\n    def __init__(self):\n        self.n = 1\ndef f():\n    return A().⟨n¦size⟩",
    ]
    assert misjudged_twins(map(fenced, functions)) == []


def test_the_reason_names_the_installed_version():
    claim = judge(fenced("import numpy as np\ndef f(a):\n    return np.mean(a, dim=0)"))
    assert f"numpy {numpy.__version__}" in claim.reason
    assert [one.text for one in claim.evidence] == ["return np.mean(a, dim=0)"]


def test_what_exists_elsewhere_or_may_exist_is_not_refuted():
    functions = [
        "def f(thing):\n    return thing.push(1, front=True)",
        "from pathlib import Path\ndef f(p):\n    return list(Path(p).walk())",
        "from pathlib import Path\ndef f(p):\n    return Path(p).glob('*', case_sensitive=False)",
        "import argparse\ndef f():\n    return argparse.ArgumentParser().parse_args().verbose",
        "import json\ndef f(x, kind):\n    return json.dumps(x, cls=kind, compact=True)",
        "def f():\n    d = {'n': 0}\n    d['xs'] = []\n    d['xs'].append(1)",
        "def f():\n    last = None\n    for x in g():\n        if last:\n            last.go()\ndef g(): return []",
        "def f(s: str):\n    return s.reverse() if hasattr(s, 'reverse') else s",
        "def f(s: str):\n    return s.reverse()  # AttributeError",
        "import functools\ndef f(g):\n    return functools.partial(g, anything=1), dict(anything=1)",
    ]
    assert accused(map(fenced, functions)) == []
    assert accused(["This is wrong:\n" + fenced("[].push(1)") + "Use this:\n" + fenced("[].append(1)")]) == []
