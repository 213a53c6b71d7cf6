# The Spark that the tests and benchmarks start on 127.0.0.1. `./run test` installs it into .env/spark.
channels: [conda-forge]
dependencies:
  - pyspark=4
  - openjdk=21
