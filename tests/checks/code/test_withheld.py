"""Right code is never refuted for what the sandbox withholds, or for running apart from its tests."""

import pytest

from tests.support.code import decision, judge

MODULES = "fcntl getpass glob inspect locale multiprocessing os pathlib pwd shutil socket subprocess tarfile tempfile"


def program(body):
    imports = "".join(f"import {name}\n" for name in MODULES.split() if f"{name}." in body)
    lines = ["os.makedirs('box/in'); open('box/a', 'w').write('ab')", *body.split("\n")]
    return f"import os\n{imports}def works():\n" + "".join(f"    {line}\n" for line in lines)


WORKING = [
    "shutil.copytree('box', 'twin'); assert sorted(os.listdir('twin')) == ['a', 'in']; shutil.rmtree('twin')",
    "shutil.copy('box/a', 'b'); shutil.move('b', 'box/in'); assert os.path.getsize('box/in/b') == 2",
    "os.utime('box/a', (5, 7)); shutil.copy2('box/a', 'c'); assert os.path.getmtime('c') == 7",
    "open('c', 'w').write('x'); assert os.path.getmtime('c') > 7",
    "pathlib.Path('c').touch(); pathlib.Path('c').chmod(0o750); assert os.stat('c').st_mode & 0o777 == 0o750",
    "shutil.unpack_archive(shutil.make_archive('z', 'gztar', 'box'), 'out'); assert open('out/a').read() == 'ab'",
    "(pathlib.Path.home() / '.rc').write_text('x'); assert open(os.path.expanduser('~/.rc')).read() == 'x'",
    "assert getpass.getuser() and os.environ['HOME'] and os.path.isdir(os.path.dirname(__file__))",
    "assert shutil.disk_usage('.').total and os.cpu_count() and socket.gethostname()",
    "with tempfile.TemporaryDirectory() as d, open(f'{d}/lock', 'w') as f: fcntl.flock(f, fcntl.LOCK_EX)",
]


def test_ordinary_uses_of_files_and_of_the_user_work():
    claim = judge(program("\n".join([*WORKING, "return 1"])), tests="assert works() == 1")
    assert claim.verdict == "supported", claim.reason


def test_wrong_code_that_copies_files_is_still_refuted():
    assert decision(program(f"{WORKING[0]}\nreturn 2"), tests="assert works() == 1") == "refuted by tests"


@pytest.mark.parametrize(
    "body",
    [
        "return os.path.exists(OUTSIDE) and bool(os.listdir(OUTSIDE))",
        "return shutil.which('sh') is not None",
        "return os.system('true') == 0",
        "return bool(os.getenv('PATH'))",
        "return bool(pwd.getpwuid(os.getuid()).pw_name)",
        "try:\n    os.symlink('box/a', 'b')\nexcept OSError:\n    return False\nreturn True",
        "try:\n    return socket.socket().fileno() > 0\nexcept OSError:\n    return False",
        "os.chmod('box/a', 0o000); return not os.access('box/a', os.R_OK)",
        "return 'works' in inspect.getsource(works)",
    ],
)
def test_a_refusal_that_the_code_swallows_refutes_nothing(body, tmp_path):
    (tmp_path / "file").touch()
    response = program(body.replace("OUTSIDE", repr(str(tmp_path))))
    assert judge(response, tests="assert works()").verdict == "unverified"
    assert judge(response, prompt="works() == True").verdict == "unverified"


BASKET = """
class Basket:
    def __init__(self, items=None):
        self.items = [] if items is None else items
    def add(self, item):
        self.items.append(item)
    def contents(self):
        return self.items
    def size(self):
        return len(self.items)
"""


@pytest.mark.parametrize(
    ("code", "tests"),
    [
        (BASKET, "mine = []\nBasket(mine).add(1)\nassert mine == [1]"),
        (BASKET, "mine = []\nb = Basket(mine)\nmine += [1]\nassert b.size() == 1"),
        (BASKET, "b = Basket()\nview = b.contents()\nb.add(1)\nassert view == [1]"),
        (BASKET, "b = Basket()\nb.contents().append(1)\nassert b.size() == 1"),
        (BASKET, "b = Basket()\nassert b.contents() is b.items"),
        ("def shallow(rows): return list(rows)", "a = [[1]]\nshallow(a)[0].append(2)\nassert a == [[1, 2]]"),
        ("def push(a, b):\n    a.append(1)\n    return len(b)", "a = []\nassert push(a, a) == 1"),
        ("def tag(n): n.tags.append(1)", "class N: pass\nn = N()\nn.tags = []\ntag(n)\nassert n.tags == [1]"),
        ("def save(p): open(p, 'w').close()", "import os\nsave('a')\nassert os.path.exists('a')"),
        ("import os\ndef mode(): return os.getenv('MODE')", "os.environ['MODE'] = 'a'\nassert mode() == 'a'"),
        ("import re\ndef word(): return re.compile('a')", "import re\nassert isinstance(word(), re.Pattern)"),
        ("import io\ndef buffer(): return io.StringIO()", "import io\nassert type(buffer()) is io.StringIO"),
    ],
)
def test_what_one_process_would_share_refutes_nothing(code, tests):
    assert decision(code, tests=tests) == "unverified by tests"


@pytest.mark.parametrize(
    "tests",
    [
        "b = Basket()\nassert b.items == []\nb.add(1)\nassert b.size() == 2",
        "mine = [1]\nassert Basket(mine).size() == 2",
        "b = Basket([1])\nb.add(2)\nassert b.contents() == [2, 1]",
    ],
)
def test_sharing_that_changes_nothing_excuses_nothing(tests):
    assert decision(BASKET, tests=tests) == "refuted by tests"


def test_paths_are_data_and_changes_inside_arrays_and_tuples_come_back():
    code = "def fill(array, pair, path):\n    array += 1\n    pair[0].append(1)\n    return path / 'b'"
    tests = (
        "import numpy, pathlib\narray, pair = numpy.zeros(2), ([], 0)\n"
        "assert fill(array, pair, pathlib.Path('a')) == pathlib.Path('a/b')\nassert array.sum() == 2 and pair[0] == [1]"
    )
    assert decision(code, tests=tests) == "supported by tests"
