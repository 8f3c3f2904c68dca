"""Runs an evapp command, and signals itself in the middle of a write, before the commit.

python interrupt.py SIGNAL SQL_FRAGMENT OCCURRENCE [evapp's arguments]
"""

import itertools
import os
import signal
import sys

from evapp.cli.main import main
from evapp.corpus import index
from evapp.store.database import Database

name, fragment, occurrence = sys.argv[1:4]
del sys.argv[1:4]
execute_many, seen = Database.execute_many, itertools.count(1)


def interrupted(self, sql, rows):
    execute_many(self, sql, rows)
    if fragment in sql and next(seen) == int(occurrence):
        os.kill(os.getpid(), getattr(signal, name))


Database.execute_many = interrupted
index.BATCH_DOCUMENTS = 50
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
