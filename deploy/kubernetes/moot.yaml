# Three nodes, for Kubernetes 1.30 or later. Set the image, and make the secret first:
#   (umask 077; moot keygen > swarm.secret) && kubectl create secret generic moot --from-file swarm.secret
apiVersion: v1
kind: Service
metadata:
  name: moot-peers
  labels: {app.kubernetes.io/name: moot}
spec:
  clusterIP: None
  # No node is ready before it has found the others.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: moot}
  ports:
    - {name: http, port: 7400, targetPort: http}
    - {name: cluster, port: 7401, targetPort: cluster}
    - {name: gossip, port: 7401, targetPort: gossip, protocol: UDP}
---
# For callers. It leads to ready nodes only.
apiVersion: v1
kind: Service
metadata:
  name: moot
  labels: {app.kubernetes.io/name: moot}
spec:
  selector: {app.kubernetes.io/name: moot}
  ports:
    - {name: http, port: 7400, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: moot
  labels: {app.kubernetes.io/name: moot}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: moot}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: moot
  labels: {app.kubernetes.io/name: moot}
spec:
  replicas: 3
  serviceName: moot-peers
  # In order, the first pod would wait for a majority that waits for it.
  podManagementPolicy: Parallel
  # An update still takes one pod at a time, and gives each this long to catch up.
  minReadySeconds: 15
  selector:
    matchLabels: {app.kubernetes.io/name: moot}
  template:
    metadata:
      labels: {app.kubernetes.io/name: moot}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        # Lets that user write to the volume and read the secret.
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          # Preferred, so that a cluster of one machine can try it.
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: moot}
      containers:
        - name: moot
          image: moot:latest
          imagePullPolicy: IfNotPresent
          args:
            - node
            - --name=$(POD_NAME)
            - --advertise=$(POD_IP)
            # The founders. The list stays as it is when replicas grows.
            - --peers=moot-0.moot-peers:7401,moot-1.moot-peers:7401,moot-2.moot-peers:7401
            - --secret-file=/etc/moot/swarm.secret
            - --tls-name=moot,moot.$(POD_NAMESPACE),moot.$(POD_NAMESPACE).svc,$(POD_NAME).moot-peers,$(POD_NAME).moot-peers.$(POD_NAMESPACE).svc
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            # The volume's own folder is root's, so the node could not close it to others.
            - name: MOOT_DATA
              value: /var/lib/moot/data
          ports:
            - {name: http, containerPort: 7400}
            - {name: cluster, containerPort: 7401}
            - {name: gossip, containerPort: 7401, protocol: UDP}
          # Only readiness depends on the other nodes. Probes that kill would
          # otherwise keep a swarm that has lost its majority from regaining it.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 3
          lifecycle:
            # The service stops sending callers before the node stops taking them.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/moot}
            - {name: secret, mountPath: /etc/moot, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: secret
          secret: {secretName: moot, defaultMode: 0440}
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
