package io.millrace.spark.streaming;

import io.millrace.core.stream.Position;
import org.apache.spark.sql.connector.read.streaming.Offset;

/** A position as Spark logs and compares it: by its JSON. */
final class StreamOffset extends Offset {
  private final Position position;

  StreamOffset(Position position) {
    this.position = position;
  }

  static Position positionOf(Offset offset) {
    return offset instanceof StreamOffset own ? own.position : Position.parse(offset.json());
  }

  @Override
  public String json() {
    return position.toJson();
  }
}
