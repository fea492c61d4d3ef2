package io.millrace.core.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.value.Location;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocationTest {
  @ParameterizedTest
  @CsvSource({
    "/a/b, file:///a//b/, true, true",
    "/a/b, FILE://localhost/a/./b, true, true",
    "/a/c/../b, file:/a/b, true, true",
    "/a:1/b, file:/a:1/b, true, true",
    "/a/b/../c, /a/b, false, false",
    "/a/bc, /a/b, false, false",
    "/a/b, /, false, true",
    "/c/../a/b/d, /a/b, false, true",
    "s3://bucket/c/../a, S3A://bucket/a, true, true",
    "s3a://bucket/a, s3a://bucket, false, true",
    "s3a://bucket2/a, s3a://bucket, false, false",
    "hdfs://host/a, /a, false, false"
  })
  void comparesPlacesAndNotSpellings(String one, String other, boolean isSame, boolean isWithin) {
    assertThat(new Location(one).isSameAs(new Location(other))).isEqualTo(isSame);
    assertThat(new Location(one).isWithin(new Location(other))).isEqualTo(isWithin);
  }
}
