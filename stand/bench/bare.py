"""The baseline: a minimal FastAPI route with the shop's server options. Argument: the port."""

import sys
import time

import uvicorn
from fastapi import FastAPI

app = FastAPI()


@app.get("/readyz")
async def get_readiness() -> dict[str, str]:
    return {"status": "ready"}


@app.get("/cpu")
async def get_cpu_seconds() -> float:
    return time.process_time()


if __name__ == "__main__":
    uvicorn.run(
        app,
        host="127.0.0.1",
        port=int(sys.argv[1]),
        loop="uvloop",
        http="httptools",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
