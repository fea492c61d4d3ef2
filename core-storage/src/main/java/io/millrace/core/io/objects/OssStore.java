package io.millrace.core.io.objects;

import com.aliyun.oss.ClientException;
import com.aliyun.oss.OSS;
import com.aliyun.oss.OSSException;
import com.aliyun.oss.common.auth.InvalidCredentialsException;
import com.aliyun.oss.model.DeleteObjectsRequest;
import com.aliyun.oss.model.GetObjectRequest;
import com.aliyun.oss.model.ListObjectsRequest;
import com.aliyun.oss.model.ListObjectsV2Request;
import com.aliyun.oss.model.ListObjectsV2Result;
import com.aliyun.oss.model.OSSObject;
import com.aliyun.oss.model.OSSObjectSummary;
import com.aliyun.oss.model.ObjectListing;
import com.aliyun.oss.model.ObjectMetadata;
import com.aliyun.oss.model.PutObjectResult;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.runtime.Retry;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.aliyun.oss.AliyunOSSFileSystemStore;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** An OSS bucket, through the client that hadoop-aliyun configures. */
public final class OssStore extends ObjectStore {

  private static final Duration FIRST_PAUSE = Duration.ofMillis(300);

  private final OSS client;
  private final String bucket;
  private final Map<String, String> encryption;

  private volatile @Nullable Boolean isVersioned;

  private OssStore(String bucket, Configuration settings) throws IOException {
    super(settings, "fs.oss.", CatalogOptions.OSS_RETRIES, FIRST_PAUSE);
    this.bucket = bucket;
    encryption = OssEncryption.headers(settings);
    // The client's own retries leave out 429, POST and replies that break off.
    settings.setInt(CatalogOptions.OSS_RETRIES.key(), 0);
    AliyunOSSFileSystemStore store = new AliyunOSSFileSystemStore();
    String user = UserGroupInformation.getCurrentUser().getShortUserName();
    try {
      store.initialize(
          URI.create("oss://" + bucket), settings, user, new FileSystem.Statistics("oss"));
      // The connector has no call that takes a header, and does not hand out its client.
      Field field = AliyunOSSFileSystemStore.class.getDeclaredField("ossClient");
      field.setAccessible(true);
      client = (OSS) field.get(store);
    } catch (InvalidCredentialsException | OSSException | ClientException e) {
      throw translate(e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("hadoop-aliyun has no field 'ossClient'", e);
    }
  }

  public static ObjectStore connect(String bucket, Configuration settings) throws IOException {
    requireJaxb();
    return new OssStore(bucket, settings);
  }

  @Override
  public Optional<Head> head(String key) throws IOException {
    return lookUp(() -> client.getObjectMetadata(bucket, key))
        .map(
            head ->
                new Head(
                    key,
                    head.getContentLength(),
                    head.getLastModified().toInstant().toEpochMilli(),
                    writer(head)));
  }

  @Override
  public Optional<byte[]> get(String key) throws IOException {
    return lookUp(
        () -> {
          try (OSSObject object = client.getObject(bucket, key)) {
            byte[] content = object.getObjectContent().readAllBytes();
            if (content.length < object.getObjectMetadata().getContentLength()) {
              throw new EOFException("the reply broke off");
            }
            return content;
          }
        });
  }

  // OSS answers a range that is past the end with the whole object, which tells its length too.
  @Override
  public Optional<Download> get(String key, long position, int count) throws IOException {
    GetObjectRequest request = new GetObjectRequest(bucket, key);
    request.setRange(position, position + count - 1);
    return lookUp(() -> client.getObject(request))
        .map(
            object ->
                new Download(
                    object.getObjectContent(),
                    object.getResponse().getHeaders().get("Content-Range"),
                    object.getObjectMetadata().getContentLength(),
                    object::forcedClose));
  }

  @Override
  public void put(String key, byte[] content) throws IOException {
    send(() -> put(key, content, metadata()));
  }

  @Override
  void putIfAbsent(String key, byte[] content, String writer) throws IOException {
    ObjectMetadata metadata = signed(writer);
    metadata.setHeader("x-oss-forbid-overwrite", "true");
    send(() -> put(key, content, metadata));
  }

  @Override
  Optional<String> conditionFault() throws IOException {
    if (isVersioned == null) {
      try {
        String status = send(() -> client.getBucketVersioning(bucket).getStatus());
        isVersioned = "Enabled".equals(status) || "Suspended".equals(status);
      } catch (StoreFailure e) {
        if (!e.isRefusal()) {
          throw e;
        }
        // The probe finds it out without this call.
        isVersioned = false;
      }
    }
    return Boolean.TRUE.equals(isVersioned)
        ? Optional.of("OSS overwrites objects in a bucket whose versioning is enabled or suspended")
        : Optional.empty();
  }

  @Override
  public Upload upload(String key) {
    return new OssUpload(this, client, bucket, key);
  }

  @Override
  Page list(String prefix, @Nullable String delimiter, @Nullable String token) throws IOException {
    ListObjectsV2Request request = new ListObjectsV2Request(bucket);
    request.setPrefix(prefix);
    request.setDelimiter(delimiter);
    request.setMaxKeys(pageKeys);
    request.setContinuationToken(token);
    ListObjectsV2Result page = send(() -> client.listObjectsV2(request));
    return new Page(
        heads(page.getObjectSummaries()),
        page.getCommonPrefixes(),
        page.isTruncated(),
        page.getNextContinuationToken());
  }

  @Override
  Page listAfter(String prefix, @Nullable String delimiter, @Nullable String marker)
      throws IOException {
    ListObjectsRequest request =
        new ListObjectsRequest(bucket, prefix, marker, delimiter, pageKeys);
    ObjectListing page = send(() -> client.listObjects(request));
    return new Page(
        heads(page.getObjectSummaries()),
        page.getCommonPrefixes(),
        page.isTruncated(),
        page.getNextMarker());
  }

  @Override
  public void delete(String key) throws IOException {
    send(() -> client.deleteObject(bucket, key));
  }

  @Override
  public void delete(List<String> keys) throws IOException {
    DeleteObjectsRequest request = new DeleteObjectsRequest(bucket).withKeys(keys);
    if (send(() -> client.deleteObjects(request)).getDeletedObjects().size() < keys.size()) {
      throw new IOException("the store kept some of the objects");
    }
  }

  @Override
  public void close() {
    client.shutdown();
  }

  /** For an object by which {@code writer} can tell that it is its own. */
  ObjectMetadata signed(String writer) {
    ObjectMetadata metadata = metadata();
    metadata.addUserMetadata(WRITER, writer);
    return metadata;
  }

  private static List<Head> heads(List<OSSObjectSummary> listed) {
    return listed.stream()
        .map(
            each ->
                new Head(
                    each.getKey(),
                    each.getSize(),
                    each.getLastModified().toInstant().toEpochMilli(),
                    null))
        .toList();
  }

  private ObjectMetadata metadata() {
    ObjectMetadata metadata = new ObjectMetadata();
    encryption.forEach(metadata::setHeader);
    return metadata;
  }

  private static <T> Optional<T> lookUp(Retry.Work<T, IOException> request) throws IOException {
    return find(() -> send(request));
  }

  static <T> T send(Retry.Work<T, IOException> request) throws IOException {
    try {
      return request.run();
    } catch (InvalidCredentialsException | OSSException | ClientException e) {
      throw translate(e);
    }
  }

  // Without it the client can read no error, not even that a key is missing or taken.
  private static void requireJaxb() {
    try {
      Class.forName("javax.xml.bind.JAXBContext", true, OSS.class.getClassLoader())
          .getMethod("newInstance", Class[].class)
          .invoke(null, (Object) new Class<?>[0]);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("JAXB 2 is missing", e);
    }
  }

  // The client takes a header for the user's only in lower case, which a gateway need not keep.
  private static @Nullable String writer(ObjectMetadata head) {
    return head.getRawMetadata().entrySet().stream()
        .filter(header -> header.getKey().equalsIgnoreCase("x-oss-meta-" + WRITER))
        .map(header -> String.valueOf(header.getValue()))
        .findAny()
        .orElseGet(() -> head.getUserMetadata().get(WRITER));
  }

  private PutObjectResult put(String key, byte[] content, ObjectMetadata metadata) {
    metadata.setContentLength(content.length);
    PutObjectResult result =
        client.putObject(bucket, key, new ByteArrayInputStream(content), metadata);
    if (result.getVersionId() != null) {
      // Versioning has been switched on since it was checked.
      isVersioned = true;
    }
    return result;
  }

  private static StoreFailure translate(RuntimeException failure) {
    if (failure instanceof InvalidCredentialsException) {
      return StoreFailure.noCredentials(
          "'fs.oss.accessKeyId' and 'fs.oss.accessKeySecret', nor from"
              + " 'fs.oss.credentials.provider'");
    } else if (failure instanceof OSSException reply) {
      return StoreFailure.ofReply(status(reply.getErrorCode()), reply.getErrorCode());
    }
    return StoreFailure.ofClient(failure);
  }

  // The client keeps the code of an error but not its status.
  private static int status(@Nullable String code) {
    return switch (String.valueOf(code)) {
      case "AccessDenied",
          "AccessForbidden",
          "InvalidAccessKeyId",
          "SignatureDoesNotMatch",
          "SecurityTokenExpired",
          "InvalidSecurityToken" ->
          403;
      case "NoSuchKey" -> StoreFailure.NO_SUCH_KEY;
      case "FileAlreadyExists" -> StoreFailure.KEY_TAKEN;
      case "InternalError", "InvalidResponse", "Unknown", "null" -> 500;
      case "NotImplemented" -> 501;
      case "ServiceUnavailable" -> 503;
      default -> String.valueOf(code).endsWith("LimitExceeded") ? 503 : 400;
    };
  }
}
