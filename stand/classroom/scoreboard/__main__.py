from aiohttp import web

from stand.classroom.backends import create_backend
from stand.classroom.scoreboard.server import create_app
from stand.classroom.store import ClassStore
from stand.folder import Folder

store = ClassStore(Folder.find())
classroom = store.read_class()
web.run_app(
    create_app(create_backend(store, classroom)),
    host=classroom.bind_address,
    port=classroom.scoreboard_port,
    access_log=None,
    print=None,
    shutdown_timeout=1,
)
