// Footwork's runtime for C#: Unity, Godot .NET or any other. It calls the library "footwork", which is runtime/*.c
// built as a shared library. runtime/footwork.h describes each function, and docs/guides/engines.md the engine glue.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;

namespace Footwork
{
    /// <summary>
    /// The axes of all that goes in and comes out. Godot's are glTF's. Unity's are left-handed, and its glTF importers
    /// get there by negating x, so that a character still faces +Z.
    /// </summary>
    public enum Axes
    {
        Gltf,
        Godot,
        Unity
    }

    public enum Gait
    {
        BySpeed,
        Stand,
        Walk,
        Run,
        Crouch,
        Jump,
        Pace = 7,
        Trot,
        Canter,
        Gallop
    }

    /// <summary>The default is a stand. A facing of zero or NaN is along the travel.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Command
    {
        public double VelocityX, VelocityZ, FacingX, FacingZ;
        public Gait Gait;
    }

    public enum Detail
    {
        Near,
        Far
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Point
    {
        public double X, Y, Z;
    }

    /// <summary>The game's own capsule, by its foot, at the end of the coming step. A Heading of NaN is along its
    /// travel.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Body
    {
        public double X, Y, Z, Heading;
        /// <summary>How much of its move since the last step was a platform's doing, and how far that turned.</summary>
        public double CarriedX, CarriedY, CarriedZ, CarriedTurn;
        public bool Grounded, Teleported;

        public Body(double x, double y, double z, double heading, bool grounded = true) : this()
        {
            X = x;
            Y = y;
            Z = z;
            Heading = heading;
            Grounded = grounded;
        }
    }

    /// <summary>A normal of zero is straight up.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Hit
    {
        public float Height, NormalX, NormalY, NormalZ;
    }

    /// <summary>Casts straight down from a point for `reach` metres, and gives null if nothing is there.</summary>
    public delegate Hit? Probe(double x, double y, double z, double reach);

    /// <summary>LandingSpeed is downwards, if a jump or fall ended in the last step. The points are the
    /// soles.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Status
    {
        public bool Airborne;
        public float LandingSpeed;
        public Point Left, Right, LeftFront, RightFront;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct ActionStatus
    {
        /// <summary>Which of the model's Actions is playing, or -1.</summary>
        public int Action;
        public float Progress;
        /// <summary>It came to its end in the last step.</summary>
        public bool Ended;
        /// <summary>It has the legs: move your body by this velocity, and not by the stick.</summary>
        public bool WholeBody;
        public double VelocityX, VelocityZ;
    }

    /// <summary>Heading is radians about +Y, from +Z towards +X. Landed and Lifted have a bit for each foot.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Root
    {
        public double X, Y, Z, Heading;
        public float Left, Right, LeftFront, RightFront;
        public uint Landed, Lifted;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct LocalTransform
    {
        public float X, Y, Z, QX, QY, QZ, QW;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct WorldTransform
    {
        public double X, Y, Z;
        public float QX, QY, QZ, QW;
    }

    public sealed class Model : SafeHandle
    {
        public readonly string[] Joints, Styles, Actions;
        public readonly int[] Parents;
        public readonly Axes Axes;
        readonly string[] nodeNames; // as the rig's file has them: empty or repeated too

        /// <summary>From a .footwork file's bytes. A bad file throws InvalidDataException.</summary>
        public Model(byte[] bytes, Axes axes) : base(IntPtr.Zero, true)
        {
            if (bytes == null) throw new ArgumentNullException("bytes");
            IntPtr error;
            SetHandle(Native.footwork_load(bytes, (UIntPtr)bytes.Length, out error));
            if (IsInvalid) throw new InvalidDataException("the model " + Text(error));
            Axes = axes;
            Joints = new string[Native.footwork_joint_count(this)];
            Parents = new int[Joints.Length];
            nodeNames = new string[Joints.Length];
            Styles = new string[Native.footwork_style_count(this)];
            for (int joint = 0; joint < Joints.Length; joint++)
            {
                Joints[joint] = Text(Native.footwork_joint_name(this, joint));
                nodeNames[joint] = Text(Native.footwork_node_name(this, joint));
                Parents[joint] = Native.footwork_joint_parent(this, joint);
            }
            Actions = new string[Native.footwork_action_count(this)];
            for (int action = 0; action < Actions.Length; action++)
                Actions[action] = Text(Native.footwork_action_name(this, action));
            for (int style = 0; style < Styles.Length; style++)
                Styles[style] = Text(Native.footwork_style_name(this, style));
        }

        /// <summary>
        /// A node for each joint, from `top` or below it in the engine's tree of the rig. Each is found by its path of
        /// names, so names may be repeated or missing, or numbered by the importer.
        /// </summary>
        public T[] FindBones<T>(T top, Func<T, string> name, Func<T, IEnumerable<T>> children)
        {
            var bones = new T[Joints.Length];
            for (var waiting = new Queue<T>(new[] { top }); waiting.Count > 0;)
            {
                T node = waiting.Dequeue();
                if (Likeness(0, name(node)) > 0 && Match(0, node, bones, name, children)) return bones;
                foreach (T child in children(node)) waiting.Enqueue(child);
            }
            throw new ArgumentException("is not the model's rig, which begins at " + Joints[0], "top");
        }

        bool Match<T>(int joint, T node, T[] bones, Func<T, string> name, Func<T, IEnumerable<T>> children)
        {
            bones[joint] = node;
            var free = children(node).ToList();
            var below = Enumerable.Range(0, Joints.Length).Where(child => Parents[child] == joint);
            foreach (int child in below.OrderBy(each => nodeNames[each] == ""))
            {
                var alike = free.Where(each => Likeness(child, name(each)) > 0)
                                .OrderByDescending(each => Likeness(child, name(each)));
                if (!alike.Any(each => Match(child, each, bones, name, children))) return false;
                free.Remove(bones[child]);
            }
            return true;
        }

        // Importers number a repeated name, and make one up, often ending in the node's index, for a node with none.
        int Likeness(int joint, string name)
        {
            string own = nodeNames[joint];
            if (name == own || name == Joints[joint]) return 2;
            if (own != "") return Regex.IsMatch(name, "^" + Regex.Escape(own) + @"[_ ]\d+$") ? 2 : 0;
            return Regex.IsMatch(name, @"\D" + Native.footwork_joint_node(this, joint) + "$") ? 2 : 1;
        }

        public double SelfTest() { return Native.footwork_self_test(this); }
        public override bool IsInvalid
        {
            get {
                return handle == IntPtr.Zero;
            }
        }
        internal int Mirror
        {
            get {
                return Axes == Axes.Unity ? -1 : 1;
            }
        }

        protected override bool ReleaseHandle()
        {
            Native.footwork_free(handle);
            return true;
        }

        static string Text(IntPtr text)
        {
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }
    }

    /// <summary>What characters walk on, in the model's axes.</summary>
    public sealed class Ground : SafeHandle
    {
        static readonly Native.Height HeightCallback = Sample;
        static readonly Native.Probe ProbeCallback = Cast;
        const int Room = 32; // bytes for the native ground, and as many for the field or the probes after it
        [ThreadStatic]
        static ExceptionDispatchInfo failure; // of a callback: it must not unwind the native frames
        readonly Func<double, double, float> height;
        readonly Probe probe;
        internal readonly int Mirror;
        GCHandle self;

        /// <summary>
        /// From x and z to the height there. One that is not finite is no ground. If it throws, the call that asked
        /// goes on with no ground, and then throws that exception.
        /// </summary>
        public Ground(Model model, Func<double, double, float> height) : this(model, 0)
        {
            if (height == null) throw new ArgumentNullException("height");
            this.height = height;
            Marshal.Copy(new[] { Marshal.GetFunctionPointerForDelegate(HeightCallback), IntPtr.Zero, User() }, 0,
                         handle, 3);
        }

        /// <summary>For levels, such as bridges and ledges. It is asked a few times a step, and may throw
        /// too.</summary>
        public Ground(Model model, Probe probe) : this(model, 0)
        {
            if (probe == null) throw new ArgumentNullException("probe");
            this.probe = probe;
            Marshal.Copy(new[] { Marshal.GetFunctionPointerForDelegate(ProbeCallback), User() }, 0, handle + Room, 2);
            Native.footwork_probe_ground(handle + Room, handle);
        }

        /// <summary>A grid [z, x], centred on the origin, with `cell` metres between heights. It is copied.</summary>
        public Ground(Model model, float[,] heights, double cell) : this(model, checked(8 * heights.Length))
        {
            int depth = heights.GetLength(0), width = heights.GetLength(1), bytes = 4 * heights.Length;
            if (depth < 2 || width < 2 || !(Check.Finite(cell, "cell") > 0))
                throw new ArgumentException("needs at least 2 by 2 heights, and a cell above zero");
            var rows = new float[heights.Length];
            for (int index = 0; index < rows.Length; index++)
            {
                rows[index] = heights[index / width, model.Mirror < 0 ? width - 1 - index % width : index % width];
            }
            IntPtr field = handle + Room, own = field + Room, smooth = own + bytes;
            Marshal.Copy(rows, 0, own, rows.Length);
            var described =
                new Native.HeightField { Heights = own, Smooth = smooth, Width = width, Depth = depth, Cell = cell };
            Marshal.StructureToPtr(described, field, false);
            Native.footwork_blur(model, field, smooth, rows);
            Native.footwork_field_ground(field, handle);
        }

        Ground(Model model, int bytes) : base(IntPtr.Zero, true)
        {
            Mirror = model.Mirror;
            SetHandle(Marshal.AllocHGlobal(checked(2 * Room + bytes)));
        }

        IntPtr User() { return GCHandle.ToIntPtr(self = GCHandle.Alloc(this, GCHandleType.Weak)); }

        public override bool IsInvalid
        {
            get {
                return handle == IntPtr.Zero;
            }
        }

        protected override bool ReleaseHandle()
        {
            if (self.IsAllocated) self.Free();
            Marshal.FreeHGlobal(handle);
            return true;
        }

#if ENABLE_IL2CPP
        [AOT.MonoPInvokeCallback(typeof(Native.Height))]
#endif
        static float Sample(IntPtr user, double x, double z)
        {
            try
            {
                var ground = (Ground)GCHandle.FromIntPtr(user).Target;
                if (failure == null) return ground.height(ground.Mirror * x, z);
            }
            catch (Exception error)
            {
                failure = ExceptionDispatchInfo.Capture(error);
            }
            return float.NaN;
        }

#if ENABLE_IL2CPP
        [AOT.MonoPInvokeCallback(typeof(Native.Probe))]
#endif
        static int Cast(IntPtr user, double x, double y, double z, double reach, ref Hit hit)
        {
            try
            {
                var ground = (Ground)GCHandle.FromIntPtr(user).Target;
                Hit? found = failure == null ? ground.probe(ground.Mirror * x, y, z, reach) : null;
                if (found == null || float.IsNaN(found.Value.Height) || float.IsInfinity(found.Value.Height)) return 0;
                hit = found.Value;
                hit.NormalX *= ground.Mirror;
                if (hit.NormalX == 0 && hit.NormalZ == 0) hit.NormalY = 1;
                return 1;
            }
            catch (Exception error)
            {
                failure = ExceptionDispatchInfo.Capture(error);
                return 0;
            }
        }

        /// <summary>After each native call that was given it.</summary>
        internal void Rethrow()
        {
            GC.KeepAlive(this);
            var thrown = failure;
            failure = null;
            thrown?.Throw();
        }
    }

    /// <summary>One character or a crowd, standing at the origin at first. With no ground the floor is level at
    /// zero.</summary>
    public sealed class Characters
    {
        public readonly Model Model;
        public readonly int Count;
        readonly Ground ground;
        readonly int size, mirror;
        readonly double[] states;
        readonly Command[] mirrored;

        public Characters(Model model, int count = 1, Ground ground = null)
        {
            if (count < 1) throw new ArgumentOutOfRangeException("count");
            if (ground != null && ground.Mirror != model.Mirror)
                throw new ArgumentException("has other axes", "ground");
            Model = model;
            Count = count;
            this.ground = ground;
            mirror = model.Mirror;
            size = (int)Native.footwork_character_size(model) / sizeof(double);
            states = new double[checked(count * size)];
            mirrored = new Command[count];
            for (int who = 0; who < count; who++) Reset(who, 0, 0, 0);
        }

        IntPtr GroundAddress
        {
            get {
                if (ground != null && ground.IsClosed) throw new ObjectDisposedException("ground");
                return ground == null ? IntPtr.Zero : ground.DangerousGetHandle();
            }
        }

        int Start(int who)
        {
            if (who < 0 || who >= Count) throw new ArgumentOutOfRangeException("who");
            return who * size;
        }

        public void Reset(int who, double x, double z, double heading)
        {
            Check.Place(x, z, heading);
            Native.footwork_reset(Model, ref states[Start(who)], GroundAddress, mirror * x, z, mirror * heading, who);
            ground?.Rethrow();
        }

        /// <summary>Needed where the ground has levels.</summary>
        public void Reset(int who, Body body)
        {
            body = Mirrored(body);
            Native.footwork_reset_on_body(Model, ref states[Start(who)], GroundAddress, ref body, who);
            ground?.Rethrow();
        }

        /// <summary>Before each step, to follow the game's own body. Null gives the character its own root
        /// again.</summary>
        public void SetBody(int who, Body? body)
        {
            Body given = Mirrored(body.GetValueOrDefault());
            if (body == null) Native.footwork_set_body(Model, ref states[Start(who)], IntPtr.Zero);
            else Native.footwork_set_body(Model, ref states[Start(who)], ref given);
        }

        Body Mirrored(Body body)
        {
            body.X = mirror * Check.Finite(body.X, "X");
            Check.Finite(body.Y, "Y");
            Check.Finite(body.Z, "Z");
            body.Heading = double.IsNaN(body.Heading) ? double.NaN : mirror * Check.Finite(body.Heading, "Heading");
            body.CarriedX = mirror * Check.Finite(body.CarriedX, "CarriedX");
            Check.Finite(body.CarriedY, "CarriedY");
            Check.Finite(body.CarriedZ, "CarriedZ");
            body.CarriedTurn = mirror * Check.Finite(body.CarriedTurn, "CarriedTurn");
            return body;
        }

        /// <summary>Far costs less. It stays until it is set again.</summary>
        public void SetDetail(int who, Detail detail)
        {
            if (detail != Detail.Near && detail != Detail.Far) throw new ArgumentOutOfRangeException("detail");
            Native.footwork_set_detail(Model, ref states[Start(who)], detail);
        }

        /// <summary>
        /// It begins when its name appears or changes, and plays to its end. Until another name or null is set, a loop
        /// repeats and any other take holds its last pose.
        /// </summary>
        public void SetAction(int who, string name)
        {
            int action = Array.IndexOf(Model.Actions, name);
            if (action < 0 && !string.IsNullOrEmpty(name))
                throw new ArgumentException(name + " is not among the actions: " + string.Join(", ", Model.Actions),
                                            "name");
            Native.footwork_set_action(Model, ref states[Start(who)], action);
        }

        /// <summary>At a point in the world, until it is set again.</summary>
        public void SetLook(int who, double x, double y, double z)
        {
            var point =
                new Point { X = mirror * Check.Finite(x, "x"), Y = Check.Finite(y, "y"), Z = Check.Finite(z, "z") };
            Native.footwork_set_look(Model, ref states[Start(who)], ref point);
        }

        public void LookAhead(int who) { Native.footwork_set_look(Model, ref states[Start(who)], IntPtr.Zero); }

        /// <summary>A share for each of the model's styles.</summary>
        public void SetStyles(int who, float[] shares)
        {
            shares = shares ?? new float[Model.Styles.Length];
            Check.Length(shares, Model.Styles.Length, "shares");
            foreach (float share in shares) Check.Finite(share, "shares", 0);
            Native.footwork_set_styles(Model, ref states[Start(who)], shares);
        }

        /// <summary>After your own collisions.</summary>
        public void SetRoot(int who, double x, double z, double heading)
        {
            Check.Place(x, z, heading);
            Native.footwork_set_root(Model, ref states[Start(who)], mirror * x, z, mirror * heading, null);
        }

        /// <summary>Before each step, to drive the root yourself.</summary>
        public void SetRoot(int who, double x, double z, double heading, double velocityX, double velocityZ)
        {
            Check.Place(x, z, heading);
            var velocity =
                new[] { mirror * Check.Finite(velocityX, "velocityX"), Check.Finite(velocityZ, "velocityZ") };
            Native.footwork_set_root(Model, ref states[Start(who)], mirror * x, z, mirror * heading, velocity);
        }

        /// <summary>By any frame time, with a command for each.</summary>
        public void Step(double seconds, params Command[] commands)
        {
            Check.Finite(seconds, "seconds", 0);
            Check.Length(commands, Count, "commands");
            for (int who = 0; who < Count; who++)
            {
                mirrored[who] = Check.Command(commands[who]);
                mirrored[who].VelocityX *= mirror;
                mirrored[who].FacingX *= mirror;
            }
            Native.footwork_step(Model, ref states[0], Count, mirrored, seconds, GroundAddress);
            ground?.Rethrow();
        }

        /// <summary>Fills those of `local` and `world` that are given, with a transform for each joint.</summary>
        public Root Pose(int who, LocalTransform[] local, WorldTransform[] world = null)
        {
            if (local != null) Check.Length(local, Model.Joints.Length, "local");
            if (world != null) Check.Length(world, Model.Joints.Length, "world");
            Root root;
            Native.footwork_pose(Model, ref states[Start(who)], IntPtr.Zero, out root, local, world);
            root.X *= mirror;
            root.Heading *= mirror;
            for (int joint = 0; local != null && joint < local.Length; joint++)
            {
                local[joint].X *= mirror;
                local[joint].QY *= mirror;
                local[joint].QZ *= mirror;
            }
            for (int joint = 0; world != null && joint < world.Length; joint++)
            {
                world[joint].X *= mirror;
                world[joint].QY *= mirror;
                world[joint].QZ *= mirror;
            }
            return root;
        }

        public Status Status(int who)
        {
            Status status;
            Native.footwork_status(Model, ref states[Start(who)], out status);
            status.Left.X *= mirror;
            status.Right.X *= mirror;
            status.LeftFront.X *= mirror;
            status.RightFront.X *= mirror;
            return status;
        }

        public ActionStatus ActionStatus(int who)
        {
            ActionStatus status;
            Native.footwork_action_status(Model, ref states[Start(who)], out status);
            status.VelocityX *= mirror;
            return status;
        }

        /// <summary>A snapshot of them all, for rollback.</summary>
        public byte[] Save()
        {
            var saved = new byte[Buffer.ByteLength(states)];
            Buffer.BlockCopy(states, 0, saved, 0, saved.Length);
            return saved;
        }

        public void Restore(byte[] saved)
        {
            Check.Length(saved, Buffer.ByteLength(states), "saved");
            Buffer.BlockCopy(saved, 0, states, 0, saved.Length);
        }
    }

    static class Check
    {
        const double Furthest = 1e9;

        public static double Finite(double value, string name, double least = -Furthest)
        {
            if (value >= least && value <= Furthest) return value;
            throw new ArgumentOutOfRangeException(name, value, "must be from " + least + " to " + Furthest);
        }

        public static void Length(Array array, int length, string name)
        {
            if (array == null || array.Length != length)
                throw new ArgumentException("needs a length of " + length, name);
        }

        public static void Place(double x, double z, double heading)
        {
            Finite(x, "x");
            Finite(z, "z");
            Finite(heading, "heading");
        }

        public static Command Command(Command command)
        {
            if (double.IsNaN(command.FacingX) || double.IsNaN(command.FacingZ)) command.FacingX = command.FacingZ = 0;
            Finite(command.VelocityX, "VelocityX");
            Finite(command.VelocityZ, "VelocityZ");
            Finite(command.FacingX, "FacingX");
            Finite(command.FacingZ, "FacingZ");
            Gait gait = command.Gait;
            if (gait < Gait.BySpeed || gait > Gait.Gallop || (gait > Gait.Jump && gait < Gait.Pace))
                throw new ArgumentOutOfRangeException("Gait");
            return command;
        }
    }

    static class Native
    {
#if FOOTWORK_INTERNAL || ((UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS || UNITY_WEBGL) && !UNITY_EDITOR)
        const string Library = "__Internal"; // the C is linked into the player
#else
        const string Library = "footwork";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        [UnmanagedFunctionPointer(C)]
        public delegate float Height(IntPtr user, double x, double z);
        [UnmanagedFunctionPointer(C)]
        public delegate int Probe(IntPtr user, double x, double y, double z, double reach, ref Hit hit);

        [StructLayout(LayoutKind.Sequential)]
        public struct HeightField
        {
            public IntPtr Heights, Smooth;
            public int Width, Depth;
            public double Cell;
        }

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr footwork_load(byte[] bytes, UIntPtr size, out IntPtr error);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_free(IntPtr model);
        [DllImport(Library, CallingConvention = C)]
        public static extern double footwork_self_test(Model model);
        [DllImport(Library, CallingConvention = C)]
        public static extern int footwork_joint_count(Model model);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr footwork_joint_name(Model model, int joint);
        [DllImport(Library, CallingConvention = C)]
        public static extern int footwork_joint_parent(Model model, int joint);
        [DllImport(Library, CallingConvention = C)]
        public static extern int footwork_joint_node(Model model, int joint);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr footwork_node_name(Model model, int joint);
        [DllImport(Library, CallingConvention = C)]
        public static extern int footwork_style_count(Model model);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr footwork_style_name(Model model, int style);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_blur(Model model, IntPtr field, IntPtr smooth, float[] scratch);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_field_ground(IntPtr field, IntPtr ground);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_probe_ground(IntPtr probes, IntPtr ground);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_set_body(Model model, ref double character, ref Body body);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_set_body(Model model, ref double character, IntPtr none);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_reset_on_body(Model model, ref double character, IntPtr ground,
                                                         ref Body body, double idleSeconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_set_detail(Model model, ref double character, Detail detail);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_status(Model model, ref double character, out Status status);
        [DllImport(Library, CallingConvention = C)]
        public static extern int footwork_action_count(Model model);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr footwork_action_name(Model model, int action);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_set_action(Model model, ref double character, int action);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_set_look(Model model, ref double character, ref Point point);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_set_look(Model model, ref double character, IntPtr none);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_action_status(Model model, ref double character, out ActionStatus status);
        [DllImport(Library, CallingConvention = C)]
        public static extern UIntPtr footwork_character_size(Model model);
        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_set_styles(Model model, ref double character, float[] shares);

        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_reset(Model model, ref double character, IntPtr ground, double x, double z,
                                                 double heading, double idleSeconds);

        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_set_root(Model model, ref double character, double x, double z,
                                                    double heading, double[] velocity);

        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_step(Model model, ref double characters, int count, Command[] commands,
                                                double seconds, IntPtr ground);

        [DllImport(Library, CallingConvention = C)]
        public static extern void footwork_pose(Model model, ref double character, IntPtr ground, out Root root,
                                                [Out] LocalTransform[] local, [Out] WorldTransform[] world);
    }
}
