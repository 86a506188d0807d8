import asyncio


class SingleFlight:
    def __init__(self):
        self.tasks = {}

    async def load_once(self, key, load):
        if key not in self.tasks:
            self.tasks[key] = asyncio.create_task(load())
            self.tasks[key].add_done_callback(lambda _task: self.tasks.pop(key))
        return await asyncio.shield(self.tasks[key])
