"""The `overfit-lab` command: calls `streamlit run` on the app, and forwards its options."""

import os
import sys
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    # By default Streamlit listens on all interfaces. `--server.address` overrides this.
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")  # before NumPy loads Apple's Accelerate
    script = Path(__file__).with_name("streamlit_app.py")
    sys.path.insert(0, str(script.parent))  # as Streamlit will, so that pages get the same modules
    from app.server.startup import prepare_server

    prepare_server()
    cli.main(["run", str(script), *sys.argv[1:]], prog_name="streamlit")


if __name__ == "__main__":
    main()
