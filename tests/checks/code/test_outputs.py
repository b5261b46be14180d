from tests.support.code import accused, code_check, fenced, judge, misjudged_outputs

WAITS = """import asyncio

async def brew(cup, seconds):
    await asyncio.sleep(seconds)
    print(cup, "ready")

async def main():
    await asyncio.gather(brew("tea", 30), brew("coffee", 20))

asyncio.run(main())"""
POINT = "from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: int\n    y: int = 0\n"


def test_an_output_in_a_comment_is_run_and_compared():
    scripts = [
        'price = 2.675\nprint(f"Cost: ${price:.2f}")  # Cost: $⟨2.67¦2.68⟩',
        'print(f"{255:#06x}")  # ⟨0x00ff¦0x0000ff⟩',
        "print(f\"|{'a':^5}|\")  # |⟨  a  ¦ a ⟩|",
        'print("level".title())  # ⟨Level¦LEVEL⟩',
        "print(10 / 2)  # ⟨5.0¦5⟩",
        "print(0.1 + 0.2)  # ⟨0.30000000000000004¦0.3⟩",
        "print(type(3 / 1))  # <class '⟨float¦int⟩'>",
        "for i, c in enumerate('ab'):\n    print(i, c)\n# Output:\n# ⟨0 a\n# 1 b¦1 a\n# 2 b⟩",
        "print(dict(zip('ab', [1, 2])))\n# {'a': 1, 'b': ⟨2¦1⟩}",
        "import numpy as np\nprint(np.arange(4).reshape(2, 2).T)\n# [[0 ⟨2]\n#  [1¦1]\n#  [2⟩ 3]]",
        "import numpy as np\nprint(np.ones((2, 3)).sum(axis=0))  # ⟨[2. 2. 2.]¦[3. 3.]⟩",
        "import numpy as np\nnp.array([1, 2]) * 2  # array(⟨[2, 4]¦[1, 2, 1, 2]⟩)",
        POINT + "print(Point(1))  # Point(x=1⟨, y=0¦⟩)",
        "class Cat:\n    def speak(self):\n        print('Meow')\nclass Lion(Cat):\n    def speak(self):\n"
        "        print('Roar')\nLion().speak()  # ⟨Roar¦Meow⟩",
        "import asyncio\nasync def main():\n    print(await asyncio.sleep(1, 7))  # ⟨7¦None⟩\nasyncio.run(main())",
        "with open('a.txt', 'w') as f:\n    print(f.write('four'))  # ⟨4¦5⟩",
        "row = [1]\nrow.extend('ab')  # row is now [1, ⟨'a', 'b'¦'ab'⟩]",
        'print(2 ** 5)\n"""\n⟨32¦10⟩\n"""',
        "import queue\nprint(queue.Queue().empty())  # ⟨True¦False⟩",
        "import time\nt = time.time()\nprint([2, 3], f'{time.time() - t:.0f}s')  # Output: [2, ⟨3¦4⟩] 0s",
        "pair = (1, 2)\npair[0] = 3  # ⟨TypeError¦IndexError⟩",
    ]
    assert misjudged_outputs(map(fenced, scripts)) == []


def test_an_output_after_the_code_is_run_and_compared():
    responses = [
        fenced(WAITS) + "**Output:**\n" + fenced("⟨coffee ready\ntea ready¦tea ready\ncoffee ready⟩", ""),
        fenced("print(7 % 4)") + "Expected output:\n\n    ⟨3¦1⟩",
        fenced("import time\ntime.sleep(2)\nprint(2 ** 4)") + "After two seconds it prints `⟨16¦8⟩`.",
        fenced("print(-7 // 2)") + "This prints `⟨-4¦-3⟩`, because of how it rounds.",
        fenced("print('<b>', 1 + 1)") + "The output shows the sum:\n" + fenced("<b> ⟨2¦11⟩", ""),
        fenced("print(round(0.5))") + "Ties go to the even side, so the output is `⟨0¦1⟩`.",
        fenced("print('a', 1)\nprint('b', 2)") + "Which gives two short rows:\n" + fenced("a 1\nb ⟨2¦3⟩", ""),
        fenced("print('a', 'b', sep='')") + "Running it gives:\n" + fenced("$ python demo.py\n⟨ab¦a b⟩", "console"),
        fenced("x = [1]") + "Then:\n" + fenced("y = x\ny += [2]\nprint(x)") + fenced("⟨[1, 2]¦[1]⟩", "output"),
    ]
    assert misjudged_outputs(responses) == []


def test_what_describes_or_may_vary_refutes_nothing():
    scripts = [
        "print(len('abc'))  # number of letters",
        "print({'b', 'a', 'c'})  # {'a', 'b', 'c'}",
        "import math\nprint(math.pi)  # 3.14159...",
        "import random\nprint(random.randint(1, 1000))  # 42",
        "import time\nt = time.time()\nprint(f'{time.time() - t:.2f}s')  # 1.00s",
        "print(object())  # <object object at 0x7f00>",
        "print(list(range(100)))  # [0, 1, 2, ..., 99]",
        "print('first')  # 1\nprint('second')  # 2",
        "x = 3\nif x > 5:\n    print('big')  # big",
        "try:\n    int('a')\nexcept ValueError as e:\n    print(e)  # invalid literal for int()",
        "n = 0\nfor _ in 'ab':\n    n += 1  # n is 1",
        "print(2 ** 3)\n# Now divide\nprint(8 / 2)",
    ]
    assert accused(map(fenced, scripts)) == []


def test_an_output_of_other_code_refutes_nothing():
    sequels = [
        "If you change 7 to 8, the output is:\n" + fenced("48", ""),
        "Make it 8, and this prints `48`.",
        "`6 + 7` adds, so the output is `13`.",
        "This produces a request body:\n" + fenced('{"answer": 1}', "json"),
    ]
    assert accused(fenced("print(6 * 7)") + sequel for sequel in sequels) == []


def test_a_claimed_output_that_is_never_reached_is_an_error():
    script = "while True:\n    pass\nprint(1)  # Output: 1"
    assert judge(fenced(script), code_check(timeout_seconds=0.3)).verdict == "error"
