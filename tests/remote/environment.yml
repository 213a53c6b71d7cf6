# The servers that the tests and benchmarks start on 127.0.0.1. `./run test` installs them into .env/servers.
channels: [conda-forge]
dependencies:
  - nginx
  - openssh
  - minio-server
