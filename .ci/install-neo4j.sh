#!/usr/bin/env bash
# The Neo4j server that the graph's tests run, under .tools/neo4j.
set -euo pipefail
cd "$(dirname "$0")/.."
target="$PWD/.tools/neo4j"

if ! command -v javac >/dev/null || ! command -v mvn >/dev/null; then
  .ci/apt-install default-jdk-headless maven
fi

sources=$(cat tests/neo4j/pom.xml tests/neo4j/Launcher.java | cksum)
if [ "$(cat "$target/ready" 2>/dev/null)" != "$sources" ]; then
  rm -rf "$target"
  mvn --batch-mode --quiet -f tests/neo4j/pom.xml \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
    -DincludeScope=runtime -DoutputDirectory="$target/lib"
  javac -proc:none -cp "$target/lib/*" -d "$target" tests/neo4j/Launcher.java
  echo "$sources" >"$target/ready"
fi
