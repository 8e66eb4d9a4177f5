"""Trouble with the machine, the network and the CI system. A rule's tool is the kind of outage."""

from functools import partial

from triage.readers.logs.tools.rules import LogRule, RuleKind

_kill = partial(LogRule, "infra", RuleKind.KILL)
_condition = partial(LogRule, "infra", RuleKind.CONDITION)

RULES = (
    _kill(
        "timeout",
        r"^The (?:action|job|step) .{0,300}(?:has timed out after|exceeded the maximum (?:execution )?time)"
        r"|^No output has been received in the last\b|^Too long with no output\b"
        r"|^ERROR: Job failed: execution took longer than|^Build timed out \(after \d+"
        r"|^Timeout \(\d+ minutes\) reached\. Terminating|^Final attempt failed\. Timeout of \d+ms hit",
        "##[error]The action 'Test' has timed out after 30 minutes.",
    ),
    _kill(
        "runner",
        r"^The runner has received a shutdown signal"
        r"|^The (?:self-hosted |hosted )?runner.{0,200} lost communication with the server"
        r"|^The hosted runner encountered an error|^The job was not (?:acquired|started)\b"
        r"|^The job exceeded the maximum log length|^The log length has exceeded the limit"
        r"|^ERROR: Job failed \(system failure\)|^An error occurred while generating the build script"
        r"|^The operation was canceled\.$",
        "##[error]The runner has received a shutdown signal.",
    ),
    _condition(
        "disk",
        r"(?i:no) space left on device|\bENOSPC\b|Disk quota exceeded|not enough space on the disk"
        r"|Artifact storage quota has been hit|You are running out of disk space|database or disk is full",
        "cp: error writing 'dist/shop.tar': No space left on device",
    ),
    _condition(
        "memory",
        r"JavaScript heap out of memory|java\.lang\.OutOfMemoryError\b|Cannot allocate memory"
        r"|(?:fatal error|runtime|LLVM ERROR|cc1plus): out of memory|virtual memory exhausted"
        r"|Killed signal terminated program|internal compiler error: Killed"
        r"|(?:^|: +(?:line \d+: +)?\d+ )Killed(?:$|  )|\bOOMKilled\b"
        r"|(?:exit code:?|exited with|exit status|Error) 137\b|\(signal: 9, SIGKILL"
        r"|insufficient memory for the Java Runtime|Allowed memory size of \d+ bytes exhausted"
        r"|Gradle build daemon disappeared unexpectedly"
        r"|(?:CUDA|HIP|MPS backend|XPU)(?: error:)? out of memory|\b(?:torch|cuda)\.OutOfMemoryError\b|OUT_OF_MEMORY\b"
        r"|CUBLAS_STATUS_ALLOC_FAILED|OOM when allocating|RESOURCE_EXHAUSTED: Out of memory|^MemoryError\b"
        r"|_ArrayMemoryError:|can't allocate memory|cannot allocate memory|std::bad_alloc\b"
        r"|^memory allocation of \d+ bytes failed|System\.OutOfMemoryException|\bENOMEM\b|Out of memory: Kill"
        r"|GC overhead limit exceeded|compiler is out of heap space|paging file is too small|: signal: killed$",
        "c++: fatal error: Killed signal terminated program cc1plus",
    ),
    _condition(
        "permission",
        r"Permission to \S+ denied to\b|Permission denied \(publickey"
        r"|Resource not accessible by (?:integration|personal)|\bBad credentials\b|Authentication failed for\b"
        r"|could not read Username for\b"
        r"|Input required and not supplied: \S*(?i:token|key|password|secret|credentials)"
        r"|Username and password required|Unable to locate credentials|Could not (?:load credentials|assume role)"
        r"|Credentials could not be loaded"
        r"|(?:returned error|[Ss]tatus code|HTTP(?: [Ee]rror)?|code is|status):? 40[13]\b"
        r"|\b40[13](?: Client Error)?:? \(?(?:Unauthorized|Forbidden)\b"
        r"|^npm (?:ERR!|error) code (?:E401|E403|ENEEDAUTH|EACCES)"
        r"|(?:unauthorized|denied): (?:authentication required|requested access|permission_denied"
        r"|installation not allowed)|An error occurred \((?:AccessDenied|ExpiredToken|InvalidClientTokenId)"
        r"|permission denied while trying to connect to the Docker|EACCES: permission denied"
        r"|\b(?:[A-Z_]*_TOKEN|[A-Z_]*_KEY|[Tt]oken)\b.{0,30} (?:is not set|is required|is missing|not provided)"
        r"|Token required\b|Host key verification failed|Protected branch update failed"
        r"|detected dubious ownership|fatal: unsafe repository|remote: error: GH0\d\d\b|\[remote rejected\]"
        r"|! \[rejected\] |error: failed to push some refs|Repository rule violations found|hook declined\b"
        r"|refusing to allow an? .{0,40} to create or update workflow|Write access to repository not granted"
        r"|insufficient permission for adding an object|could not read Password for\b"
        r"|GitHub Actions is not permitted to|not allowed to deploy to \S+ due to environment protection"
        r"|Unable to get ACTIONS_ID_TOKEN_REQUEST|Trusted publishing exchange failure|^npm (?:ERR!|error) code EOTP"
        r"|^bad decrypt\b|^iv undefined$|gpg: signing failed|This repository is over its data quota"
        r"|exceeded its LFS budget",
        "##[error]Input required and not supplied: token",
    ),
    _condition(
        "network",
        r"Could(?: not|n't) resolve host\b|Temporary failure (?:in name resolution|resolving)"
        r"|Name or service not known|nodename nor servname provided|: no such host\b"
        r"|\bgetaddrinfo (?:ENOTFOUND|EAI_AGAIN|failed)|\bECONNRESET\b|\bE(?:SOCKET)?TIMEDOUT\b|\bEAI_AGAIN\b"
        r"|java\.net\.(?:UnknownHost|SocketTimeout|NoRouteToHost)Exception"
        r"|[Cc]onnection (?:timed out|reset|refused|broken)|\b(?:[Rr]ead|[Cc]onnect|Operation) timed out"
        r"|Network is unreachable|\bsocket hang up\b|TLS handshake timeout|: i/o timeout\b|Client\.Timeout exceeded"
        r"|Failed to connect to \S+ port|Could not connect to \S+:\d+|Unable to connect to \S+:https?:"
        r"|Max retries exceeded with url|CERTIFICATE_VERIFY_FAILED"
        r"|certificate (?:verify failed|has expired|signed by unknown)|SSL certificate problem|SSLHandshakeException"
        r"|PKIX path building failed|Received fatal alert: \w+|gnutls_handshake\(\) failed"
        r"|Unable to establish SSL connection|SSL connect error|SSL_ERROR_SYSCALL|SSL_connect (?:returned|SYSCALL)"
        r"|alert (?:handshake failure|protocol version|internal error)|\bSSL(?:EOF)?Error\b|tls: handshake failure"
        r"|\bCERT_HAS_EXPIRED\b|SELF_SIGNED_CERT_IN_CHAIN|unable to get local issuer certificate"
        r"|server certificate verification failed|GnuTLS recv error|Could not create SSL/TLS secure channel"
        r"|The SSL connection could not be established|Remote host (?:closed connection|terminated the handshake)"
        r"|(?:curl|cURL) error (?:6|7|18|28|35|52|56|60|92)\b|^\[(?:6|7|16|18|28|35|52|55|56|60|92)\] [A-Z][A-Za-z]"
        r"|Timeout was reached|\bE(?:NET|HOST)UNREACH\b|ERR_SOCKET_TIMEOUT|No route to host|No such host is known"
        r"|RemoteDisconnected\b|IncompleteRead\(|Net::(?:Open|Read)Timeout|Premature end of Content-Length"
        r"|NoHttpResponseException|stream error: stream ID \d+|unexpected disconnect while reading"
        r"|The remote name could not be resolved|Mirror sync in progress|Failed to download metadata for repo"
        r"|\b50[0234]:? (?:Server Error|\(?Internal Server Error|\(?Bad Gateway"
        r"|\(?Service (?:Temporarily )?Unavailable|\(?Gateway Time)"
        r"|(?:returned error|[Ss]tatus code|HTTP(?: [Ee]rror| response| status)?|code is|status"
        r"|[Rr]esponse code):? (?:50[0234]|429|52\d)\b|Too Many Requests|\btoomanyrequests\b"
        r"|(?:API|secondary|pull) rate limit\b|[Rr]ate limit exceeded|^npm (?:ERR!|error) (?:network |code E5\d\d)"
        r"|^curl: \((?:6|7|18|22|28|35|52|56|60|92)\)|\bERROR (?:404|5\d\d): [A-Z]|Unexpected HTTP response: \d+"
        r"|The remote end hung up unexpectedly|RPC failed;|fatal: early EOF|error sending request for url"
        r"|CondaHTTPError|RemoteFetcher::\w+Error|Could not fetch specs from\b|Hash Sum mismatch"
        r"|keyserver receive failed|Unable to load the service index for source"
        r"|^Failed to download (?:archive|action)\b|^Action '.*' download has timed out"
        r"|Failed to resolve action download info"
        r"|Error response from daemon: (?:manifest|pull access denied|Get |Head |received unexpected)"
        r"|\bmanifest (?:for \S+ not found|unknown)|failed to resolve source metadata for\b",
        "curl: (6) Could not resolve host: registry.example",
    ),
    _condition(
        "runner",
        r"Cannot connect to the Docker daemon|^Docker pull failed with exit code"
        r"|Failed to initialize(?: container|, \S+ service is unhealthy)|^Unable to resolve action\b"
        r"|Could not get lock /var/lib"
        r"|^fatal: (?:Remote branch \S+ not found|[Cc]ouldn't find remote ref|reference is not a tree"
        r"|repository '.*' not found)|^Unable to download artifact"
        r"|This request has been automatically failed because it uses a deprecated"
        r"|Timeout waiting for emulator to boot|No CUDA GPUs are available|NVIDIA-SMI has failed"
        r"|CUDA driver version is insufficient|uncorrectable ECC error|^Failed to (?:Create|Finalize)Artifact"
        r"|Could not acquire the dpkg|Unable to acquire the dpkg|^Can't find 'action\.yml'"
        r"|Timeout waiting to lock \S+ cache|fatal: Unable to create '.*\.lock': File exists",
        "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?",
    ),
)
